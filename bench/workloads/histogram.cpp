#include "bench/workload.hpp"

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

}  // namespace
}  // namespace pixelproof::histogram_op
