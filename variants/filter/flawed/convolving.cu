#include "variants/common/flawed.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof::convolving_filter {
namespace {

struct Convolving {
  __device__ static void at(const FilterProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const WeightedPlane plane(problem, tiling);
    ExactSum sum;
    plane.for_each_tap<uint8_t>(problem.border, sample, y, [&](uint8_t value, int i, int j) {
      sum.add_product(plane.weight(plane.window.width - 1 - i, plane.window.height - 1 - j), value);
    });
    FilterEnd(problem).store_exact(sum, plane.out, sample, y);
  }
};

const Registration registered(Variant<FilterProblem>{
    .info = flaw("convolving", "It convolves where it should correlate, which symmetric weights hide.",
                 "u8 to u8"),
    .accepts =
        [](const FilterProblem& problem) {
          return problem.in.type == Type::u8 && problem.out.type == Type::u8 && !problem.window.varies;
        },
    .run =
        [](const FilterProblem& problem, Context& context) {
          run_per_sample<Convolving>(with_device_weights(problem, context), context);
        },
});

}  // namespace
}  // namespace pixelproof::convolving_filter
