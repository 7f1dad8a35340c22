#include "variants/common/flawed.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof::global_weights_filter {
namespace {

__device__ float current_weights[largest_filter_side * largest_filter_side];

__global__ void set_weights(Weights weights) {
  for (int i = thread_rank(); i < weights.window.width * weights.window.height; i += warp_size)
    current_weights[i] = weights.values[i];
}

struct FromGlobal {
  __device__ static void at(const FilterProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const WindowedPlane plane(problem, tiling);
    ExactSum sum;
    plane.for_each_tap<uint8_t>(problem.border, sample, y, [&](uint8_t value, int i, int j) {
      sum.add_product(current_weights[j * plane.window.width + i], value);
    });
    FilterEnd(problem).store_exact(sum, plane.out, sample, y);
  }
};

void run(const FilterProblem& problem, Context& context) {
  launch(context, {1, warp_size}, set_weights, with_device_weights(problem, context).window.common);
  run_per_sample<FromGlobal>(problem, context);
}

const Registration registered(Variant<FilterProblem>{
    .info = flaw("global-weights",
                 "The weights live in one global array, which a call on another stream overwrites.",
                 "u8, with one set of weights", "unrepeatable"),
    .accepts =
        [](const FilterProblem& problem) { return problem.in.type == Type::u8 && !problem.window.varies; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::global_weights_filter
