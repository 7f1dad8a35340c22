#include "variants/common/flawed.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof::add_half_convert {
namespace {

struct AddHalf {
  __device__ static void at(const ConvertProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const Plane in = problem.in.plane(tiling.plane());
    const Plane out = problem.out.plane(tiling.plane());
    const double value =
        affine_by_wide_sum(in.row<float>(y)[sample], problem.scale, problem.divisor, problem.offset);
    out.row<uint8_t>(y)[sample] = narrow<uint8_t>(value + 0.5, Rounding::toward_zero);
  }
};

const Registration registered(Variant<ConvertProblem>{
    .info = flaw("add-half", "It adds a half and truncates, so ties always go up.", "f32 to u8"),
    .accepts =
        [](const ConvertProblem& problem) {
          return problem.in.type == Type::f32 && problem.out.type == Type::u8;
        },
    .run = run_per_sample<AddHalf>,
});

}  // namespace
}  // namespace pixelproof::add_half_convert
