#include "variants/common/flawed.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof::unclamped_cast_filter {
namespace {

struct Unclamped {
  __device__ static void at(const FilterProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const WeightedPlane plane(problem, tiling);
    ExactSum sum;
    plane.for_each_tap<uint8_t>(problem.border, sample, y, [&](uint8_t value, int i, int j) {
      sum.add_product(plane.weight(i, j), value);
    });
    sum.add_product(problem.delta, problem.divisor);
    // Out of range, this cast is undefined: the GPU and the host each do something else.
    plane.out.row<uint8_t>(y)[sample] =
        static_cast<uint8_t>(static_cast<float>(rint(sum.quotient(problem.divisor))));
  }
};

const Registration registered(Variant<FilterProblem>{
    .info = flaw("unclamped-cast", "It casts a float to a byte with no clamp.", "u8 to u8, nearest-even"),
    .accepts =
        [](const FilterProblem& problem) {
          return problem.in.type == Type::u8 && problem.out.type == Type::u8 && !problem.window.varies &&
                 problem.rounding == Rounding::nearest_even;
        },
    .run =
        [](const FilterProblem& problem, Context& context) {
          run_per_sample<Unclamped>(with_device_weights(problem, context), context);
        },
});

}  // namespace
}  // namespace pixelproof::unclamped_cast_filter
