#include "variants/common/flawed.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof::through_float_convert {
namespace {

struct ThroughFloat {
  __device__ static void at(const ConvertProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const Plane in = problem.in.plane(tiling.plane());
    const Plane out = problem.out.plane(tiling.plane());
    const auto loaded = static_cast<float>(in.row<int>(y)[sample]);
    out.row<int>(y)[sample] = narrow<int>(
        affine_by_wide_sum(loaded, problem.scale, problem.divisor, problem.offset), problem.rounding);
  }
};

const Registration registered(Variant<ConvertProblem>{
    .info = flaw("through-float", "It loads every type as f32, which keeps only 24 bits of an s32.",
                 "s32 to s32"),
    .accepts =
        [](const ConvertProblem& problem) {
          return problem.in.type == Type::s32 && problem.out.type == Type::s32;
        },
    .run = run_per_sample<ThroughFloat>,
});

}  // namespace
}  // namespace pixelproof::through_float_convert
