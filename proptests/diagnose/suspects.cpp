#include "proptests/diagnose/suspects.hpp"

#include <set>

#include <fmt/format.h>

#include "ops/shared_parameters.hpp"

namespace pixelproof {
namespace {

template <class Field>
Suspect storing(Cause cause, stage::Set stages, Field Store::* field, std::type_identity_t<Field> value) {
  return {std::move(cause), stages, [=](Model& model) { model.store.*field = value; }};
}

void add_rounding(Rule asked, Suspects& all) {
  const auto by_rule = [](Rule rule, Cause cause) {
    return storing(std::move(cause), stage::rounding, &Store::rule, rule);
  };
  for (const auto& [rule, cause] : {std::pair<Rule, Cause>{Rule::toward_zero, {"truncation", "it truncates"}},
                                    {Rule::nearest_even, {"other-tie-rule", "it rounds nearest-even"}},
                                    {Rule::nearest_away, {"other-tie-rule", "it rounds nearest-away"}},
                                    {Rule::half_up, {"other-tie-rule", "it adds a half and rounds down"}}}) {
    if (rule != asked) all.push_back(textbook(by_rule(rule, cause)));
  }
  all.push_back(by_rule(Rule::down, {"truncation", "it rounds down, as a shift does"}));
  all.push_back(by_rule(Rule::half_down, {"other-tie-rule", "its ties go down"}));
  all.push_back(by_rule(Rule::half_then_cut,
                        {"biased-rounding", "it adds a half and truncates, which raises negative values"}));
  all.push_back(by_rule(Rule::up, {"biased-rounding", "it rounds up"}));
}

/// What x86 gives for a float that the integer cannot hold.
template <int bits>
double converted(double whole, Type /*type*/) {
  const double limit = std::ldexp(1, bits - 1);
  return whole >= -limit && whole < limit ? whole : -limit;
}

template <Type narrow>
double narrowed(double whole, Type /*type*/) {
  return std::isfinite(whole) ? wrapped(whole, narrow) : whole;
}

void add_overflows(Type type, Suspects& all) {
  using Limit = double (*)(double, Type);
  const auto limit = [](const char* name, const char* detail, Limit how) {
    return storing({name, detail}, stage::clamp, &Store::before_clamp, how);
  };
  all.emplace_back(storing({"absolute-value", "it drops the sign"}, stage::sign, &Store::drops_sign, true))
      .kind = Suspect::Kind::common;
  if (lowest_of(type) < 0)
    all.push_back(
        limit("other-clamp", "it clamps at 0", [](double value, Type) { return std::max(value, 0.0); }));
  if (highest_of(type) > 255)
    all.push_back(limit("other-clamp", "it clamps to 0 .. 255",
                        [](double value, Type) { return std::clamp(value, 0.0, 255.0); }));
  if (is_floating(type)) {
    all.push_back(limit("other-clamp", "it clamps to 0 .. 1",
                        [](double value, Type) { return std::clamp(value, 0.0, 1.0); }));
    all.push_back(limit("other-clamp", "it clamps at the largest finite value", [](double value, Type to) {
      return std::clamp(value, lowest_of(to), highest_of(to));
    }));
    all.push_back(limit("flushed-to-zero", "its subnormal results are 0", [](double value, Type to) {
      return std::fabs(value) < std::ldexp(1, traits_of(to).min_exponent - 1) ? 0 : value;
    }));
    all.push_back(
        limit("truncation", "it cuts off the bits that the float cannot hold", [](double value, Type to) {
          if (value == 0 || !std::isfinite(value)) return value;
          const int last = std::max(std::ilogb(value) + 1, traits_of(to).min_exponent) - traits_of(to).digits;
          return std::ldexp(std::trunc(std::ldexp(value, -last)), last);
        }));
    all.push_back(limit("truncation", "it keeps only the whole part",
                        [](double value, Type) { return std::trunc(value); }));
    return;
  }
  static constexpr Limit wrap = [](double whole, Type to) {
    return std::isfinite(whole) ? wrapped(whole, to) : whole;
  };
  all.push_back(textbook(limit("wrap-around", "it wraps around, and does not clamp", wrap)));
  all.push_back(textbook(limit("wrap-around", "it clamps at the bottom, but wraps around at the top",
                               [](double whole, Type to) { return whole < 0 ? whole : wrap(whole, to); })));
  all.push_back(limit("wrap-around", "it clamps at the top, but wraps around at the bottom",
                      [](double whole, Type to) { return whole > 0 ? whole : wrap(whole, to); }));
  all.push_back(limit("wrap-around", "it keeps the low bits of a conversion to 32 bits",
                      [](double whole, Type to) { return wrap(converted<32>(whole, to), to); }));
  const auto overflow = [&](const char* detail, Limit how) {
    all.emplace_back(limit("overflow-before-clamp", detail, how)).kind = Suspect::Kind::common;
  };
  overflow("it converts to 32 bits first, and what they cannot hold becomes INT_MIN", converted<32>);
  overflow("it converts to 64 bits first, and what they cannot hold becomes the least", converted<64>);
  overflow("it wraps around in 32 signed bits first", narrowed<Type::s32>);
  overflow("it wraps around in 32 unsigned bits first", narrowed<Type::u32>);
  if (type != Type::s16) overflow("it wraps around in 16 signed bits first", narrowed<Type::s16>);
  if (type != Type::u16) overflow("it wraps around in 16 unsigned bits first", narrowed<Type::u16>);
  all.push_back(limit("other-clamp", "it clamps at half the largest sample",
                      [](double whole, Type to) { return std::min(whole, std::floor(highest_of(to) / 2)); }));
  all.push_back(limit("other-clamp", "it clamps one short of the type's ends", [](double whole, Type to) {
    return lowest_of(to) < 0 ? std::max(whole, lowest_of(to) + 1) : std::min(whole, highest_of(to) - 1);
  }));
  all.push_back(limit("wrap-around", "it clamps one above the largest sample, which then wraps around",
                      [](double whole, Type to) { return whole > highest_of(to) ? lowest_of(to) : whole; }));
  all.push_back(limit("other-clamp", "NaN becomes the largest sample",
                      [](double whole, Type to) { return std::isnan(whole) ? highest_of(to) : whole; }));
}

/// Shares of 1, bytes and words, taken for one another.
void add_units(Suspects& all) {
  for (const double unit : {255, 257, 65535}) {
    all.push_back(scaling({"other-scale", fmt::format("its results are {} times too large", unit)}, unit, 1));
    all.push_back(scaling({"other-scale", fmt::format("its results are {} times too small", unit)}, 1, unit));
  }
}

void add_borders(const Job& job, Suspects& all) {
  const std::string_view asked = name_of(parameter::border(job.flags));
  const auto add = [&](std::string_view words, const Flags& flags) {
    all.push_back(
        textbook(by_flags({"other-border", fmt::format("its border is {}", words)}, stage::border, flags)));
  };
  for (const std::string_view mode : names_of(BorderMode{})) {
    if (mode != asked) add(mode, {{"border", std::string(mode)}});
  }
  if (job.flags.contains("value")) add("zero", {{"border", "constant"}, {"value", "0"}});
}

void add_anchors(const Window& window, Suspects& all) {
  const auto [width, height, x, y] = window;
  const std::set<std::pair<int, int>> anchors{{x - 1, y},
                                              {x + 1, y},
                                              {x, y - 1},
                                              {x, y + 1},
                                              {x - 1, y - 1},
                                              {x + 1, y + 1},
                                              {0, 0},
                                              {width / 2, height / 2},
                                              {width - 1, height - 1},
                                              {width - 1 - x, height - 1 - y}};
  for (const auto& [across, down] : anchors) {
    if (across < 0 || down < 0 || across >= width || down >= height || (across == x && down == y)) continue;
    const std::string anchor = fmt::format("{},{}", across, down);
    all.push_back(textbook(
        by_flags({"shifted-anchor", "its anchor is " + anchor}, stage::anchor, {{"anchor", anchor}})));
  }
}

void add_channel_orders(int channels, Suspects& all) {
  const auto order = [](const char* detail, std::array<int, 4> sources) {
    return storing({"swapped-channels", detail}, stage::channels, &Store::channels, sources);
  };
  if (channels >= 2) {
    all.push_back(order("it swaps the first two channels", {1, 0, 2, 3}));
    all.push_back(order("every channel is the first", {0, 0, 0, 0}));
  }
  if (channels >= 3) {
    all.push_back(textbook(order("it swaps the first and third channels", {2, 1, 0, 3})));
    all.push_back(order("it swaps the second and third channels", {0, 2, 1, 3}));
  }
  if (channels < 4) return;
  all.push_back(order("its channels are in reverse", {3, 2, 1, 0}));
  all.push_back(order("its last channel comes first", {3, 0, 1, 2}));
  all.push_back(order("its first channel comes last", {1, 2, 3, 0}));
}

void add_fills(const Operator& op, const Shape& in, const Shape& out, Suspects& all) {
  using Fill = Store::Fill;
  const auto everywhere = [](Cause cause, Fill fill) {
    return storing(std::move(cause), stage::fill, &Store::everywhere, fill);
  };
  const auto frame = [](const char* detail, Fill fill) {
    return textbook(storing({"frame-unfiltered", detail}, stage::fill, &Store::frame, fill));
  };
  // One zero is no evidence.
  if (out.samples() > 1) all.push_back(textbook(everywhere({"all-zero", "its output is zero"}, Fill::zero)));
  all.push_back(everywhere({"all-highest", "its output is the largest level"}, Fill::highest));
  if (in == out) all.push_back(everywhere({"input-copied", "its output is its first input"}, Fill::input));
  if (op.window == nullptr) return;
  if (in == out) all.push_back(frame("it copies the frame", Fill::input));
  all.push_back(frame("it leaves the frame zero", Fill::zero));
}

}  // namespace

Suspect textbook(Suspect suspect) {
  suspect.kind = Suspect::Kind::textbook;
  return suspect;
}

Suspect rounding_early(Suspect suspect) {
  suspect.rounds_early = true;
  return suspect;
}

Suspect by_flags(Cause cause, stage::Set stages, const Flags& changes) {
  return {std::move(cause), stages, [changes](Model& model) {
            for (const auto& [flag, text] : changes) model.flags[flag] = text;
          }};
}

Suspect by_arithmetic(Cause cause, Model::Arithmetic arithmetic) {
  return rounding_early(textbook(
      {std::move(cause), stage::sum, [arithmetic](Model& model) { model.arithmetic = arithmetic; }}));
}

Suspects dividing_by_shifts(const Job& job) {
  const int asked = parameter::divisor(job.flags);
  for (const int power : {256, 1024, 4096, 32768, 65536}) {
    if (std::abs(asked - power) != 1) continue;
    return {textbook(by_flags({"divide-by-256", fmt::format("it divides by {}, not {}", power, asked)},
                              stage::division, {{"divisor", std::to_string(power)}}))};
  }
  return {};
}

Suspect scaling(Cause cause, double times, double over) {
  return {std::move(cause), stage::gain,
          [=](Model& model) { std::tie(model.store.times, model.store.over) = std::tie(times, over); }};
}

Suspects other_sizes(const std::vector<std::array<int, 2>>& sizes, const Window& asked, bool has_anchor) {
  Suspects all;
  for (const auto& [width, height] : std::set(sizes.begin(), sizes.end())) {
    if (std::min(width, height) < 1 || std::max(width, height) > 255 ||
        (width == asked.width && height == asked.height))
      continue;
    const std::string size = fmt::format("{}x{}", width, height);
    all.push_back(
        {{"other-size", "its window is " + size}, stage::anchor | stage::window, [size](Model& model) {
           model.flags["size"] = size;
           model.flags.erase("anchor");
         }});
    const std::string anchor = fmt::format("{},{}", asked.anchor_x, asked.anchor_y);
    if (has_anchor && asked.anchor_x < width && asked.anchor_y < height)
      all.push_back(by_flags({"other-size", fmt::format("its window is {}, from the same corner", size)},
                             stage::anchor | stage::window, {{"size", size}, {"anchor", anchor}}));
    if (has_anchor && width == height && width % 2 == 0)
      all.push_back(
          by_flags({"other-size", fmt::format("its window is {}, and reaches further right and down", size)},
                   stage::anchor | stage::window,
                   {{"size", size}, {"anchor", fmt::format("{0},{0}", width / 2 - 1)}}));
  }
  return all;
}

Suspects usual_suspects(const Operator& op, const Job& job) {
  const Shape out = op.output_shape(job);
  Suspects all;
  if (op.has(parameter::rounding) && !is_floating(out.type))
    add_rounding(rule_of(parameter::rounding(job.flags)), all);
  if (op.has(parameter::rounding)) add_overflows(out.type, all), add_units(all);
  if (op.has(parameter::border)) add_borders(job, all);
  if (op.has(parameter::anchor)) add_anchors(op.footprint(job.flags), all);
  add_fills(op, job.inputs[0], out, all);
  add_channel_orders(out.channels, all);
  return all;
}

}  // namespace pixelproof
