#include "bench/workload.hpp"

namespace pixelproof::composite_op {
namespace {

RandomWorkload over(const std::string& alpha, Type type = Type::u8, int images = 16) {
  return {.op = "composite",
          .flags = {{"alpha-in", alpha}, {"alpha-out", alpha}},
          .type = type,
          .channels = {4, 4},
          .images = images};
}

const bool registered =
    register_workloads({
        over("premultiplied").named("composite-premultiplied", Suite::quick),
        over("straight").named("composite-straight", Suite::headline),
        RandomWorkload{.op = "composite", .channels = {3, 3, 1}}.named("composite-mask", Suite::headline),
        over("straight")
            .with({{"alpha-out", "premultiplied"}})
            .named("composite-straight-to-premultiplied", Suite::full),
        over("straight", Type::u16, 4).named("composite-straight-u16", Suite::full),
        over("straight", Type::f32, 2).named("composite-straight-f32", Suite::full),
    }) &&
    register_workloads(over("premultiplied").neighbours("composite-premultiplied"));

}  // namespace
}  // namespace pixelproof::composite_op
