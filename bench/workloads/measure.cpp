#include "bench/draw.hpp"
#include "harness/patterns.hpp"
#include "reference/label.hpp"

namespace pixelproof::measure_op {
namespace {

constexpr std::int64_t side = 4096;

Image blobs() { return reference::label(random_mask(side, side, 4, 50, 1), 4, Join::nonzero); }
Image classes() { return random_classes({Type::s32, side, side, 1}, 64, 10, 1); }

Workload under(std::string name, Suite suite, Image (*labels)(), const Flags& flags = {},
               Type type = Type::f32, int channels = 1) {
  return {std::move(name), "measure", suite, [=] {
            Case test{"measure", flags, {{{random_image({type, side, side, channels}, 1), labels()}}}};
            test.flags["largest"] =
                std::to_string(reference::label_stats(test.items[0].inputs[1]).back().label);
            return test;
          }};
}

std::vector<Workload> measure_workloads() {
  const RandomWorkload whole{"measure", {}, Type::f32, {1}, 16384, 8192, 1};
  std::vector<Workload> all{
      whole.named("measure-whole", Suite::headline),
      whole.with({{"variance", ""}}).named("measure-whole-variance", Suite::full),
      under("measure-components", Suite::quick, blobs),
      under("measure-classes", Suite::headline, classes),
      under("measure-components-variance", Suite::full, blobs, {{"variance", ""}}),
      under("measure-components-u8x3", Suite::full, blobs, {}, Type::u8, 3),
      RandomWorkload{"measure", {}, Type::u8, {1}, 1920, 1080, 1}.named("measure-1080p", Suite::full)};
  // Every sample would queue at one address.
  for (Workload& each : std::span(all).first(2))
    each.too_slow = {"float-atomics", "exact-atomics"}, each.baseline = "auto";
  return all;
}

const bool registered = register_workloads(measure_workloads());

Draw draw_measure(Dice& dice) {
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  const double bytes = 1.0 * channels * size_of(type);
  const bool has_labels = dice.chance(60);
  Draw draw = draw_images(dice, type, channels, {bytes + (has_labels ? 4 : 0)});
  draw.detail = "whole";
  if (has_labels) {
    const Draw labels = draw_labels(dice);
    draw.inputs = [samples = draw.inputs, regions = labels.inputs](const Shape& shape, std::uint64_t seed) {
      std::vector<Image> both = samples(shape, seed);
      both.push_back(std::move(regions({Type::s32, shape.width, shape.height, 1}, ~seed).front()));
      return both;
    };
    draw.complete = labels.complete;
    draw.detail = labels.content + "-" + labels.detail;
  }
  if (dice.chance(35)) draw.flags["variance"] = "", draw.detail += "-variance";
  return draw;
}

const bool drawn = register_draw("measure", draw_measure);

}  // namespace
}  // namespace pixelproof::measure_op
