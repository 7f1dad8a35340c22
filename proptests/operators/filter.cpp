#include "ops/operators/filter.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "proptests/generate/generators.hpp"
#include "proptests/judge/window_laws.hpp"
#include "proptests/properties.hpp"
#include "reference/convert.hpp"

namespace pixelproof::filter_op {
namespace {

reference::Proxies with_short_sum(const PixelDefinition& definition, const Job& job, const Region& region) {
  const FilterParameters parameters = parameters_of(job.flags, job.inputs[0].type);
  Job plain = job;
  plain.flags.erase("divisor");
  plain.flags.erase("delta");
  plain.flags["to"] = "s32";
  reference::Proxies whole_sums = definition.proxies(plain, region);
  for (double& sum : whole_sums) sum = wrapped(sum, Type::s16);
  const Image sums = reference::round_once(
      whole_sums, {Type::s16, region.width, region.height, job.inputs[0].channels}, Rounding::toward_zero);
  const ConvertParameters finish{1, parameters.divisor, parameters.delta};
  return settled(reference::convert_balls(sums, finish), definition.op.output_shape(job), sums.whole(),
                 [&](const Region& part) { return reference::convert(sums.cropped(part), finish); });
}

WeightTable draw_weights(Draw& draw, Size size) {
  const auto eighths = [&](int most) { return static_cast<float>(draw.between(-most, most)) / 8; };
  const auto area = static_cast<float>(size.width * size.height);
  switch (draw.between(0, 7)) {
    case 0:
      return tabulate(size, [&](int, int) { return static_cast<float>(draw.between(-2, 4)); });
    case 1:
      return tabulate(size, [&](int, int) { return eighths(area > 9 ? 2 : 9); });
    case 2:
      return tabulate(size, [&](int, int) { return draw.pick({-128.0F, 127.0F, 127.0F, 0.0F}); });
    case 3: {
      const WeightTable row = tabulate({size.width, 1}, [&](int, int) { return eighths(2000) / 128; });
      const WeightTable column = tabulate({size.height, 1}, [&](int, int) { return eighths(7); });
      return tabulate(size, [&](int x, int y) { return row.values[x] * column.values[y]; });
    }
    case 4:
      return tabulate(size, [&](int, int) { return draw_coefficient(draw); });
    case 5:
      return tabulate(
          size, [&](int, int) { return draw.pick({0.5F, -0.5F, 0.0F, 0.5F + 0x1p-24F, 0x1p-60F, 0.1F}); });
    default:
      return tabulate(
          size, [&](int, int) { return static_cast<float>(draw.between(-100000, 300000)) / 100000 / area; });
  }
}

void draw_finish(Draw& draw, Flags& flags) {
  if (draw.one_in(3))
    flags["divisor"] = std::to_string(draw.one_in(2) ? draw.between(1, 64) : draw_divisor(draw));
  if (draw.one_in(4)) flags["delta"] = fmt::format("{}", draw.one_in(2) ? 128 : draw_coefficient(draw));
  if (draw.one_in(4)) flags["flip"] = "";
  if (draw.one_in(4)) flags["to"] = name_of(draw_type(draw));
  draw_rounding(draw, flags);
}

Case draw_small_filter(Draw& draw) {
  const Type type = draw_type(draw);
  const Size window{draw.between(1, 5), draw.between(1, 5)};
  Case test{"filter",
            {{"weights", weights_text(draw_weights(draw, window))}},
            {{{draw_small_image(draw, type, draw_channels(draw))}}}};
  draw_anchor(draw, test.flags, window);
  draw_border(draw, test.flags, type, test.first_input().channels);
  draw_finish(draw, test.flags);
  return test;
}

Law::Instance equals_padding_first(Draw& draw) { return padding_first(draw_small_filter(draw), 5); }

Law::Instance commutes_with_transposing(Draw& draw) {
  const Case test = draw_small_filter(draw);
  const WeightTable table = parameter::weights(test.flags);
  const WeightTable turned =
      tabulate({table.height, table.width}, [&](int x, int y) { return table.values[x * table.width + y]; });
  return transposing_commutes(test, {{"weights", weights_text(turned)}});
}

void toggle_flip(Flags& flags) {
  if (flags.erase(flip.name) == 0) flags[flip.name] = "";
}

std::vector<Suspect> suspects(const Job& job) {
  std::vector<Suspect> all{{{"flipped-weights", "it turns the weights by 180 degrees"},
                            [](Model& model) { toggle_flip(model.flags); }}};
  const bool whole = std::ranges::all_of(parameter::weights(job.flags).values,
                                         [](float weight) { return weight == std::trunc(weight); });
  if (whole && !is_floating(job.inputs[0].type))
    all.push_back(by_arithmetic({"narrow-accumulator", "it sums in 16 signed bits"}, with_short_sum));
  if (parameter::divisor(job.flags) == 255) all.push_back(dividing_by_256());
  return all;
}

/// Convolution turns the weights, and the anchor among them.
void reverse_weights(Flags& flags) {
  toggle_flip(flags);
  const auto [width, height, x, y] = weights_of(parameter::weights(flags), flags).window;
  const auto mirrored = [](int anchor, int side) {
    return anchor >= side ? anchor : side - 1 - (anchor == -1 ? side / 2 : anchor);
  };
  flags["anchor"] = fmt::format("{},{}", mirrored(x, width), mirrored(y, height));
}

void turn_weights_upside_down(Flags& flags) {
  const WeightTable table = parameter::weights(flags);
  flags["weights"] = weights_text(tabulate({table.width, table.height}, [&](int x, int y) {
    return table.values[(table.height - 1 - y) * table.width + x];
  }));
}

void conventions(Library library, Case& test, Conventions& theirs) {
  apply_window_conventions(library, test, theirs);
  if (!parameter::weights.is_in(test.flags)) return;  // It is refused later, as for `run`.
  if (library == Library::npp) reverse_weights(test.flags);
  if (library == Library::opencv) theirs.claim = Accuracy::bounded;
  if (library != Library::pillow) return;
  test.flags.emplace("rounding", "nearest-away");
  turn_weights_upside_down(test.flags);
  theirs = {Accuracy::bounded, {"frame-unfiltered"}};
}

Case generate(Draw& draw) {
  constexpr std::int64_t most_taps = 24000;
  Case test = draw_batch(draw, FilterProblem::op);
  const Type type = draw.one_in(4) ? Type::u8 : draw_type(draw);
  const int channels = draw_channels(draw);
  draw_border(draw, test.flags, type, channels);
  draw_finish(draw, test.flags);

  const bool per_image = draw_per_image(draw, test);
  int largest_area = 1;
  for (std::size_t item = 0; item < (per_image ? test.items.size() : 1); ++item) {
    Flags& flags = per_image ? test.items[item].flags : test.flags;
    const Size window = draw_window(draw, largest_filter_side);
    flags["weights"] = weights_text(draw_weights(draw, window));
    draw_anchor(draw, flags, window);
    largest_area = std::max(largest_area, window.width * window.height);
  }
  const std::vector<Size> sizes = draw_sizes(draw, test, most_taps / (largest_area + 4), channels);
  for (std::size_t item = 0; item < sizes.size(); ++item)
    test.items[item].inputs = {draw_image(draw, {type, sizes[item].width, sizes[item].height, channels})};
  return test;
}

const bool attached = attach(FilterProblem::op,
                             {.generate = generate,
                              .laws = {{"filter through a border equals padding first", equals_padding_first},
                                       {"filter commutes with transposing", commutes_with_transposing}},
                              .suspects = suspects,
                              .conventions = conventions});

}  // namespace
}  // namespace pixelproof::filter_op
