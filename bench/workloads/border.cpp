#include "bench/workload.hpp"

namespace pixelproof::border_op {
namespace {

RandomWorkload border(Type type, int channels) {
  return {
      .op = "border",
      .flags = {{"top", "17"}, {"bottom", "17"}, {"left", "17"}, {"right", "17"}, {"border", "reflect101"}},
      .type = type,
      .channels = {channels},
      .for_peers = {{"border", "replicate"}}};
}

const bool registered =
    register_workloads({
        border(Type::u8, 1).named("border-u8x1", Suite::quick),
        border(Type::u8, 3).named("border-u8x3", Suite::headline),
        border(Type::f32, 1).named("border-f32x1", Suite::full),
        border(Type::u8, 1).with({{"border", "constant"}}).named("border-u8x1-constant", Suite::full),
    }) &&
    register_workloads(border(Type::u8, 1).neighbours("border-u8x1"));

}  // namespace
}  // namespace pixelproof::border_op
