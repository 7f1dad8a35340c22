// What most libraries do. Cancellation, or a sum near a tie, makes it wrong.
#include "variants/filter/weighted.cuh"

namespace pixelproof::fma_chain_filter {
namespace {

template <class T>
__global__ void filter_fma_chain(FilterProblem problem, Tiling tiling, FilterEnd end) {
  const WeightedPlane plane(problem, tiling);
  if (!plane.valid) return;
  tiling.for_each_element(plane.out.row_samples(), plane.out.height, [&](int64_t sample, int64_t y) {
    float sum = 0;
    plane.for_each_tap<T>(problem.border, sample, y, [&](T value, int i, int j) {
      sum = fmaf(plane.weight(i, j), static_cast<float>(value), sum);
    });
    const float result = sum / static_cast<float>(problem.divisor) + problem.delta;
    end.store(result, result, plane.out, sample, y);
  });
}

void run(const FilterProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  with_type(problem.in.type, [&]<class T>(T) {
    launch(context, tiling.thread_per_element(), filter_fma_chain<T>, with_device_weights(problem, context),
           tiling, FilterEnd(problem));
  });
}

const Registration fma_chain(Variant<FilterProblem>{
    .info = {.name = "fma-chain",
             .idea = "Each thread adds up one window with f32 FMAs, rounding at every step.",
             .accuracy = Accuracy::bounded,
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::fma_chain_filter
