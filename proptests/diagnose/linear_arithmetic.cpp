#include <bit>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "proptests/diagnose/linear_lineup.hpp"
#include "proptests/diagnose/shortcuts.hpp"

namespace pixelproof::linear_faults {
namespace {

bool has_whole_weights(const Linear& kernel) {
  return std::ranges::all_of(kernel.passes, [](const Grid& pass) {
    return std::ranges::all_of(pass.values, [](double weight) { return weight == std::trunc(weight); });
  });
}

constexpr std::array<std::pair<std::optional<Rule>, const char*>, 4> early_rules{
    {{std::nullopt, "rounds"},
     {Rule::toward_zero, "truncates"},
     {Rule::half_up, "adds a half to, and shifts,"},
     {Rule::down, "rounds down"}}};

std::string to_bits(int bits) { return bits == 0 ? "" : fmt::format(" to a multiple of 2^-{}", bits); }

struct Computing : Lineup {
  void add_passes() {
    for (const bool columns_first : {false, true}) {
      const char* first = columns_first ? "columns" : "rows";
      const auto between = [&](const std::string& detail, EarlyRounding rounding,
                               std::optional<Type> type) -> Suspect& {
        Suspect& added = add({"rounding-per-pass", detail}, stage::passes, [=](Linear& kernel) {
          kernel.separate();
          std::tie(kernel.between, kernel.stored_between, kernel.columns_first) =
              std::tuple(rounding, type, columns_first);
        });
        added.rounds_early = !rounding.rule;
        return added;
      };
      between(fmt::format("it rounds after the {}, and again after the {}", first,
                          columns_first ? "rows" : "columns"),
              {}, in.type)
          .kind = Suspect::Kind::textbook;
      if (out.type != in.type)
        between(fmt::format("it keeps the pass along the {} in the output's type", first), {}, out.type);
      if (is_floating(in.type)) continue;
      for (const auto& [rule, verb] : early_rules) {
        const std::string detail = fmt::format("it {} the pass along the {}", verb, first);
        if (rule) between(detail + ", and clamps it", {0, rule}, in.type);
        for (const int bits : {0, 1, 2, 4, 6, 7, 8})
          between(detail + to_bits(bits), {bits, rule}, std::nullopt);
      }
    }
  }

  void add_terms() {
    for (const auto& [rule, verb] : early_rules) {
      for (int bits = 0; bits <= 8; ++bits) {
        const EarlyRounding rounding{bits, rule};
        add({"rounding-per-term", fmt::format("it {} each product{}", verb, to_bits(bits))}, stage::sum,
            [=](Linear& kernel) {
              if (!kernel.between) kernel.passes = {kernel.table()};
              kernel.each_term = rounding;
            })
            .rounds_early = !rule;
      }
    }
  }

  void add_narrow_sums() {
    if (in.type == Type::s32)
      add({"narrow-accumulator", "it holds the input in an f32"}, stage::decoding, [](Linear& kernel) {
        kernel.inputs_in = Type::f32;
      }).kind = Suspect::Kind::textbook;
    if (traits_of(in.type).digits > traits_of(Type::f16).digits)
      add({"narrow-accumulator", "it holds the input in an f16"}, stage::decoding,
          [](Linear& kernel) { kernel.inputs_in = Type::f16; });
    if (is_floating(in.type)) return;
    for (const Type type : {Type::u16, Type::s16, Type::s32, Type::u32, Type::u8}) {
      if (type == out.type && asked.divisor == 1) continue;  // That is the store's own wrap-around.
      const std::string bits =
          fmt::format("{} {} bits", 8 * size_of(type), lowest_of(type) < 0 ? "signed" : "unsigned");
      Suspect& wrapping = add({"narrow-accumulator", "it sums in " + bits}, stage::sum,
                              [=](Linear& kernel) { kernel.sum_wraps_in = type; });
      if (size_of(type) == 2 && area > 1 && has_whole_weights(asked)) wrapping.kind = Suspect::Kind::textbook;
      add({"narrow-accumulator", "its sum saturates in " + bits}, stage::sum,
          [=](Linear& kernel) { kernel.sum_clamps_in = type; });
    }
  }

  void add_float_sum(Linear::FloatSum how, bool as_table, bool adds_half) {
    const std::string detail = fmt::format(
        "it works in {}{}{}{}{}{}", name_of(how.type), how.fused ? ", with fused multiply-adds" : "",
        how.divides_weights ? ", with the divisor in the weights" : "",
        how.starts_at_offset ? (adds_half ? ", from the offset and a half on" : ", from the offset on") : "",
        as_table ? ", in one pass" : "",
        std::array{", row by row upward", "", ", row by row"}.at(how.row_order + 1));
    const bool is_f32 = how.type == Type::f32;
    add({is_f32 ? "f32-arithmetic" : "narrow-accumulator", detail},
        stage::sum | (how.divides_weights ? stage::division : 0),
        [=](Linear& kernel) {
          if (as_table) kernel.passes = {kernel.table()};
          kernel.float_sum = how;
          kernel.adds_half_in_f32 = adds_half;
        })
        .kind = is_f32 && how.row_order == 0 ? Suspect::Kind::common : Suspect::Kind::variation;
  }

  void add_float_sums() {
    const bool is_table = asked.passes.size() == 1;
    for (int choice = 0; choice < 16; ++choice) {
      Linear::FloatSum how{Type::f32, (choice & 1) != 0, (choice & 2) != 0, (choice & 4) != 0};
      const bool as_table = (choice & 8) != 0;
      const bool divides_last = asked.divisor > 1 && !how.divides_weights;
      if ((how.divides_weights && asked.divisor == 1) || (how.starts_at_offset && divides_last) ||
          (as_table && (is_table || area > largest_table)))
        continue;
      for (const int order : {0, 1, -1}) {
        how.row_order = order;
        if (order != 0 && (!(is_table || as_table) || asked.width() == 1 || asked.height() == 1)) break;
        if (!how.starts_at_offset || asked.offset != 0) add_float_sum(how, as_table, false);
        if (how.starts_at_offset && !is_floating(out.type)) add_float_sum(how, as_table, true);
      }
      if (how.fused && !how.starts_at_offset)
        add_float_sum({Type::f16, true, how.divides_weights}, as_table, false);
    }
    if (out.type != Type::f32)
      add({"f32-arithmetic", "it rounds the result to f32 first"}, stage::sum, [](Linear& kernel) {
        kernel.result_in = Type::f32;
      }).kind = Suspect::Kind::common;
    if (is_floating(out.type)) return;
    add({"f32-arithmetic", "it adds a half in f32, and rounds down"}, stage::sum, [](Linear& kernel) {
      kernel.adds_half_in_f32 = true;
    }).kind = Suspect::Kind::common;
  }

  void add_reciprocals() {
    const double divisor = asked.divisor;
    const auto by = [&](const std::string& detail, Linear::Reciprocal reciprocal) -> Suspect& {
      return add({"reciprocal", detail}, stage::division,
                 [=](Linear& kernel) { kernel.reciprocal = reciprocal; });
    };
    const auto in_float = [&](const char* type) {
      return fmt::format("it multiplies by 1/{}, rounded to {}", divisor, type);
    };
    const bool is_power_of_two = std::has_single_bit(static_cast<std::uint64_t>(divisor));
    if (!is_power_of_two) {
      by(in_float("f32"), {static_cast<float>(1 / divisor), 0, Type::f32}).kind = Suspect::Kind::common;
      by(in_float("f64"), {1 / divisor}).kind = Suspect::Kind::common;
      by(in_float("f32") + ", in a wider product", {static_cast<float>(1 / divisor)});
      by(in_float("f16"), {static_cast<float>(Half(1 / divisor))});
      for (const double steps : {1e2, 1e3, 1e4, 1e5}) {
        const double decimal = std::round(steps / divisor) / steps;
        if (decimal * steps >= 10 && decimal != 1 / divisor)
          by(fmt::format("it multiplies by {}, for 1/{}", decimal, divisor), {decimal});
      }
    }
    if (is_floating(out.type)) return;
    for (const Shortcut& shortcut :
         divisor == 255 || divisor == 65535 ? shortcuts_for(divisor) : std::vector<Shortcut>())
      add({"approximate-255", shortcut.words}, stage::division,
          [=](Linear& kernel) { kernel.quotient = shortcut.quotient; });
    const double half = std::floor(divisor / 2);
    std::set<double> seen;
    for (const int bits : {16, 8, 15, 14, 12, 10, 23, 24, 32, 7, 9, 11, 13, 17, 18, 19, 20, 21, 22, 31}) {
      const double exact = std::ldexp(1, bits) / divisor;
      for (const double whole : {std::floor(exact), std::floor(exact) + 1}) {
        const double multiplier = std::ldexp(whole, -bits);
        if (whole < 4 || !seen.insert(multiplier).second) continue;
        const std::string product = fmt::format("multiplies by {} / 2^{}, for 1/{}", whole, bits, divisor);
        if (whole != exact) by("it " + product, {multiplier});
        if (whole != exact)
          by(fmt::format("it adds {}, {}, and rounds down", half, product), {multiplier, half, {}, true});
        // A multiplier that was rounded down is often made up for so, even where it is exact.
        if (whole <= exact)
          by(fmt::format("it adds {}, one more than half, {}, and rounds down", half + 1, product),
             {multiplier, half + 1, {}, true});
      }
    }
  }

  void add_scales() {
    const double divisor = asked.divisor;
    const double weight = asked.passes[0].values[0];
    if (divisor > 1)
      add({"unscaled", fmt::format("it does not divide by {}", divisor)}, stage::division,
          [](Linear& kernel) { kernel.divisor = 1; })
          .kind = Suspect::Kind::textbook;
    if (area == 1 && weight != 1)
      add({"unscaled", "it converts the samples as they are"}, stage::weights | stage::division,
          [](Linear& kernel) {
            kernel.passes = {{1, 1, {1}}};
            kernel.divisor = 1;
          })
          .kind = Suspect::Kind::textbook;
    for (const double power : {256.0, 32768.0, 65536.0}) {
      for (const double next : {power - 1, power + 1}) {
        const bool divides = std::fabs(weight * next - 1) < 0x1p-20;
        if (area > 1 || (weight != next && !divides)) continue;
        add({"divide-by-256",
             fmt::format("it {} by {}, not {}", divides ? "divides" : "multiplies", power, next)},
            stage::weights, [=](Linear& kernel) { kernel.passes = {{1, 1, {divides ? 1 / power : power}}}; })
            .kind = Suspect::Kind::common;
      }
    }
    const Grid table = asked.table();
    if (const double sum = std::accumulate(table.values.begin(), table.values.end(), 0.0);
        area > 1 && sum != 0 && std::fabs(sum / divisor - 1) > 0x1p-16)
      add({"other-scale", "it divides by the sum of the weights"}, stage::division,
          [=](Linear& kernel) { kernel.divisor = sum; });
  }

  void add_offsets() {
    const double divisor = asked.divisor;
    for (const double step : {-1, 1}) {
      add({"other-offset", fmt::format("it adds {}, not {}", asked.offset + step, asked.offset)},
          stage::offset, [=](Linear& kernel) { kernel.offset += step; });
    }
    if (divisor > 2 && !is_floating(out.type) && !is_floating(in.type) && has_whole_weights(asked)) {
      for (const double added : {std::floor(divisor / 2) + 1, std::ceil(divisor / 2), 1.0}) {
        all.push_back({{"biased-rounding",
                        fmt::format("it adds {} before it divides by {}, and rounds down", added, divisor)},
                       stage::rounding,
                       [=](Model& model) {
                         // A quarter more keeps a whole sum clear of the rounding of the two quotients.
                         model.store.bias = (added + 0.25) / divisor;
                         model.store.rule = Rule::down;
                       }});
      }
    }
    if (asked.offset == 0) return;
    add({"other-offset", "it leaves out the offset"}, stage::offset,
        [](Linear& kernel) { kernel.offset = 0; });
    if (divisor > 1 || area == 1) {
      const double factor = (area == 1 ? asked.passes[0].values[0] : 1) / divisor;
      add({"other-offset", "it adds the offset before it scales"}, stage::offset,
          [=](Linear& kernel) { kernel.offset *= factor; });
    }
    if (is_floating(out.type)) return;
    add({"truncation", "it truncates before it adds the offset"}, stage::offset,
        [](Linear& kernel) { kernel.before_offset = Rule::toward_zero; });
    add({"rounding-per-term", "it rounds before it adds the offset"}, stage::offset,
        [](Linear& kernel) { kernel.before_offset = Rule::nearest_even; });
  }
};

}  // namespace

Suspects of_arithmetic(const Lineup& empty) {
  Computing lineup{empty};
  const Linear& asked = empty.asked;
  if (Linear(asked).separate() && asked.width() > 1 && asked.height() > 1) lineup.add_passes();
  if (empty.area > 1 && empty.area <= largest_table && !is_floating(empty.out.type)) lineup.add_terms();
  lineup.add_narrow_sums();
  lineup.add_float_sums();
  if (asked.divisor > 1) lineup.add_reciprocals();
  lineup.add_scales();
  lineup.add_offsets();
  return std::move(lineup.all);
}

}  // namespace pixelproof::linear_faults
