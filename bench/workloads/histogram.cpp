#include <fmt/format.h>

#include "bench/content.hpp"
#include "bench/draw.hpp"

namespace pixelproof::histogram_op {
namespace {

std::vector<Workload> histogram_workloads() {
  const RandomWorkload noise{"histogram"};
  Workload flat = noise.named("histogram-flat", Suite::headline);
  flat.make = [make = flat.make] {
    Case test = make();
    for (Item& item : test.items) std::ranges::fill(item.inputs[0].bytes, 77);
    return test;
  };
  return {
      noise.named("histogram-noise", Suite::quick),
      flat,
      RandomWorkload{"histogram", {}, Type::u8, {3}}.named("histogram-u8x3", Suite::full),
      RandomWorkload{"histogram", {{"bins", "4096"}, {"range", "0,65536"}}, Type::u16}.named(
          "histogram-u16-4096", Suite::full),
      RandomWorkload{"histogram", {{"bins", "65536"}, {"range", "0,65536"}}, Type::u16}.named(
          "histogram-u16-65536", Suite::full),
      RandomWorkload{"histogram", {{"bins", "100"}, {"range", "0,1"}}, Type::f32}.named("histogram-f32",
                                                                                        Suite::full),
      RandomWorkload{"histogram", {}, Type::u8, {1}, 1920, 1080, 1}.named("histogram-1080p", Suite::full)};
}

const bool registered = register_workloads(histogram_workloads());

Draw draw_histogram(Dice& dice) {
  constexpr int most_counts = 1 << 20;  // Many more would outweigh the images.
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  Draw draw = draw_images(dice, type, channels, {1.0 * channels * size_of(type)});
  const int bins = type == Type::u8
                       ? dice.pick<int>({{14, 256}, {2, 64}, {2, 32}, {1, 10}, {1, 100}})
                       : dice.pick<int>({{6, 256}, {4, 100}, {1, 10}, {3, 1000}, {3, 4096}, {1, 65536}});
  draw.images = std::min(draw.images, most_counts / (bins * channels));
  const double high = is_floating(type) ? 1 : white_of(type) + 1;
  draw.flags = {
      {"bins", std::to_string(bins)},
      {"range", dice.chance(85) ? fmt::format("0,{}", high) : fmt::format("{},{}", 0.1 * high, 0.9 * high)}};
  draw.detail = fmt::format("bins{}", bins);
  return draw;
}

const bool drawn = register_draw("histogram", draw_histogram);

}  // namespace
}  // namespace pixelproof::histogram_op
