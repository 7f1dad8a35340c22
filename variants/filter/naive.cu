#include "variants/filter/both_operators.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof::naive_filter {
namespace {

template <class T>
__global__ void filter_naive(FilterProblem problem, Tiling tiling) {
  const WeightedPlane plane(problem, tiling);
  if (!plane.valid) return;
  tiling.for_each_element(plane.out.row_samples(), plane.out.height, [&](int64_t sample, int64_t y) {
    store_exact_window<T>(problem, plane, sample, y);
  });
}

void run(const FilterProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  with_type(problem.in.type, [&]<class T>(T) {
    launch(context, tiling.thread_per_element(), filter_naive<T>, with_device_weights(problem, context),
           tiling);
  });
}

bool accepts(const FilterProblem& /*problem*/) { return true; }

const FilterAndGaussian<accepts, run> registered({
    .name = "naive",
    .idea = "Each thread adds up one window from global memory, in wide fixed point.",
    .takes_f16 = true,
});

}  // namespace
}  // namespace pixelproof::naive_filter
