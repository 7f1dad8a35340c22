#include "variants/common/flawed.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof::tail_overrun_convert {
namespace {

struct WholeGroups {
  __device__ static void at(const ConvertProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    constexpr int group = 4;
    if (sample % group != 0) return;
    const Plane in = problem.in.plane(tiling.plane());
    const Plane out = problem.out.plane(tiling.plane());
    for (int64_t i = sample; i < sample + group; ++i) {
      out.row<uint8_t>(y)[i] = narrow<uint8_t>(
          affine_by_wide_sum(in.row<float>(y)[i], problem.scale, problem.divisor, problem.offset),
          problem.rounding);
    }
  }
};

const Registration registered(Variant<ConvertProblem>{
    .info = flaw("tail-overrun",
                 "It handles four samples a thread, and checks only the first against the row's end.",
                 "f32 to u8", "memory"),
    .accepts =
        [](const ConvertProblem& problem) {
          return problem.in.type == Type::f32 && problem.out.type == Type::u8;
        },
    .run = run_per_sample<WholeGroups>,
});

}  // namespace
}  // namespace pixelproof::tail_overrun_convert
