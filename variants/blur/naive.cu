#include "variants/blur/mean.cuh"

namespace pixelproof::naive_blur {
namespace {

template <class T>
__global__ void blur_naive(BlurProblem problem, Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  tiling.for_each_element(plane.out.row_samples(), plane.out.height, [&](int64_t sample, int64_t y) {
    plane.out.row<T>(y)[sample] = window_mean<T>(problem, plane, sample, y);
  });
}

void run(const BlurProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  with_type(problem.in.type, [&]<class T>(T) {
    launch(context, tiling.thread_per_element(), blur_naive<T>, problem, tiling);
  });
}

const Registration naive(Variant<BlurProblem>{
    .info = {.name = "naive",
             .idea = "Each thread adds up one window from global memory, exactly.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::naive_blur
