#include "proptests/generate/generators.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/patterns.hpp"

namespace pixelproof {
namespace {

int near_an_edge(Draw& draw) {
  return draw.pick({16, 32, 32, 64, 128, 160, 256, 480, 512, 1024}) + draw.between(-2, 2);
}

/// The largest tiles of the variants are 512 samples by 64 rows, and for labels 256 pixels by 32 rows. Either
/// size here has about 75,000 samples, and more than 128 pixels each way.
Size draw_size_across_tiles(Draw& draw, int channels) {
  const Size least = channels == 1 && draw.one_in(3) ? Size{256, 256} : Size{512 / channels, 128};
  const int width = least.width * draw.tile_scale + draw.between(2, 16);
  return {width, least.height * draw.tile_scale + draw.between(2, 9)};
}

}  // namespace

int draw_divisor(Draw& draw) {
  return draw.pick({2, 3, 4, 16, 255, 256, draw.between(1, 70000), draw.between(1, INT32_MAX), INT32_MAX});
}

float draw_coefficient(Draw& draw) {
  const float sign = draw.one_in(3) ? -1 : 1;
  const auto mantissa = static_cast<float>(draw.between(1 << 23, (1 << 24) - 1));
  switch (draw.between(0, 7)) {
    case 0:
      return sign * std::ldexp(mantissa, draw.between(-175, 104));
    case 1:
    case 2:
      return sign * std::ldexp(mantissa, draw.between(-32, -16));
    case 3:
      return sign * draw.pick({0.0F, 255.0F, 1 / 255.0F, 65535.0F});
    default:
      return sign * static_cast<float>(draw.between(1, 12)) / 4;
  }
}

Image draw_small_image(Draw& draw, Type type, int channels) {
  const Size size = draw_size(draw, 60);
  return draw_image(draw, {type, size.width, size.height, channels});
}

Type draw_type(Draw& draw) {
  return draw.pick(
      {Type::u8, Type::u8, Type::u8, Type::u16, Type::s16, Type::s32, Type::f32, Type::f32, Type::f16});
}

int draw_channels(Draw& draw) { return draw.pick({1, 1, 1, 2, 3, 3, 4}); }

Size draw_size(Draw& draw, std::int64_t most_pixels) {
  const auto most = static_cast<int>(std::clamp<std::int64_t>(most_pixels, 1, 1 << 20));
  const int kind = draw.between(0, 9);
  int side = kind < 3 ? draw.between(1, 8) : draw.between(1, 70);
  if (kind >= 5) side = near_an_edge(draw);
  if (side > most) side = draw.between(1, most);
  const int other = draw.between(1, std::clamp(most / side, 1, kind < 3 ? 8 : 70));
  return draw.one_in(4) ? Size{other, side} : Size{side, other};
}

Arrangement draw_arrangement(Draw& draw, bool ragged) {
  if (draw.whole_vectors) return {.padding = draw.pick({0, 0, 16}), .round_pitch = true};
  Arrangement arrangement{.ragged = ragged};
  switch (draw.between(0, 3)) {
    case 0:
      return arrangement;
    case 1:
      arrangement.round_pitch = true;
      arrangement.padding = draw.pick({0, 0, 5, 40});
      break;
    default:
      arrangement.offset = draw.between(0, 17);
      arrangement.padding = draw.between(0, 19);
  }
  arrangement.bottom_up = draw.one_in(8);
  return arrangement;
}

Case draw_batch(Draw& draw, std::string op) {
  const bool ragged = !draw.whole_vectors && draw.one_in(4);
  Case test{.op = std::move(op)};
  test.items.resize(ragged || (draw.tile_scale == 0 && draw.one_in(5)) ? draw.between(1, 4) : 1);
  test.placement.layout = draw.one_in(4) ? Layout::planar : Layout::interleaved;
  test.placement.inputs = draw_arrangement(draw, ragged);
  test.placement.output = draw.one_in(2) ? test.placement.inputs : draw_arrangement(draw, ragged);
  return test;
}

void draw_inputs(Draw& draw, Case& test, const std::vector<Size>& sizes, Type type, int channels) {
  for (std::size_t item = 0; item < sizes.size(); ++item)
    test.items[item].inputs = {draw_image(draw, {type, sizes[item].width, sizes[item].height, channels})};
}

std::vector<Size> draw_sizes(Draw& draw, const Case& test, std::int64_t most_samples, int channels) {
  const std::int64_t most_pixels = most_samples / channels * (draw.one_in(8) ? 8 : 1);
  std::vector<Size> sizes;
  if (draw.tile_scale > 0) sizes.push_back(draw_size_across_tiles(draw, channels));
  while (sizes.size() < test.items.size()) {
    const bool fresh = sizes.empty() || test.placement.inputs.ragged;
    sizes.push_back(fresh ? draw_size(draw, most_pixels / std::ssize(test.items)) : sizes.front());
  }
  if (draw.whole_vectors) {
    for (Size& size : sizes) size.width = (size.width + 15) / 16 * 16;
  } else if (draw.tile_scale == 0 && test.placement.inputs.offset == 0 && test.placement.output.offset == 0 &&
             draw.one_in(2)) {
    for (Size& size : sizes) size.width -= size.width > 16 ? size.width % 16 : 0;
  }
  return sizes;
}

Image draw_mask(Draw& draw, Size size) {
  if (draw.one_in(3)) {
    const std::string name = draw.name<Pattern>();
    draw.aim(name);
    return pattern_mask(parse_enum<Pattern>(name, "pattern"), size.width, size.height);
  }
  const bool critical = draw.one_in(2);
  draw.aim(critical ? "near percolation" : "any density");
  const int density = critical ? draw.pick({41, 59}) + draw.between(-5, 10) : draw.between(0, 100);
  const int granularity = draw.pick({1, 1, 1, 2, 4, draw.between(1, 16)});
  return random_mask(size.width, size.height, granularity, density, draw.seed());
}

Image draw_mask_across_tiles(Draw& draw, Size size) {
  if (draw.one_in(3)) {
    draw.aim("diagonals");
    return pattern_mask(Pattern::diagonals, size.width, size.height);
  }
  draw.aim("near percolation");
  const int density = draw.pick({41, 59}) + draw.between(-5, 5);
  return random_mask(size.width, size.height, 1, density, draw.seed());
}

WeightTable tabulate(Size size, const std::function<float(int x, int y)>& weight) {
  WeightTable table{size.width, size.height};
  for (int index = 0; index < size.width * size.height; ++index)
    table.values.push_back(weight(index % size.width, index / size.width));
  return table;
}

void draw_rounding(Draw& draw, Flags& flags) {
  if (!draw.one_in(3)) flags["rounding"] = draw.name<Rounding>();
}

void draw_border(Draw& draw, Flags& flags, Type type, int channels) {
  flags["border"] = draw.one_in(5) ? "replicate" : draw.name<BorderMode>();
  if (flags["border"] != "constant" || draw.one_in(4)) return;
  const std::set<std::string> of_images = draw.classes;
  const Image value = draw_image(draw, {type, 1, 1, draw.one_in(3) ? 1 : channels});
  draw.classes = of_images;
  std::vector<double> numbers(value.channels);
  for (int channel = 0; channel < value.channels; ++channel) numbers[channel] = value.get(channel);
  flags["value"] = fmt::format("{}", fmt::join(numbers, ","));
}

void draw_anchor(Draw& draw, Flags& flags, Size window) {
  const auto anchor = [&](int side) { return draw.pick({-1, 0, side - 1, draw.between(0, side - 1)}); };
  if (draw.one_in(2)) return;
  const int x = anchor(window.width);
  flags["anchor"] = fmt::format("{},{}", x, anchor(window.height));
}

Size draw_window(Draw& draw, int largest_side) {
  if (draw.tile_scale > 0) return draw.pick<Size>({{3, 3}, {3, 3}, {2, 3}, {3, 2}, {2, 5}, {5, 2}});
  const auto large = [&] {
    return draw.one_in(3) ? largest_side - draw.between(0, 1) : draw.between(18, largest_side);
  };
  const int kind = draw.between(0, 15);
  if (kind < 4) {
    const int side = draw.pick({2, 3, 3, 5, 5, 7, 15, 17});
    return {side, side};
  }
  if (kind < 10) return {draw.between(1, 6), draw.between(1, 6)};
  if (kind < 13) return {draw.between(1, 24), draw.between(1, 24)};
  if (kind == 13) return {large(), draw.between(1, 3)};
  return {kind == 14 ? draw.between(1, 3) : large(), large()};
}

bool draw_per_image(Draw& draw, Case& test) {
  if (!test.placement.inputs.ragged && (test.items.size() == 1 || !draw.one_in(3))) return false;
  test.placement.parameters_on_device = draw.one_in(2);
  return true;
}

}  // namespace pixelproof
