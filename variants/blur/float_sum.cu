// What most libraries do. It is exact while the sum stays below 2^24, and drifts beyond that.
#include "variants/blur/mean.cuh"

namespace pixelproof::float_sum_blur {
namespace {

template <class T>
__global__ void blur_float_sum(BlurProblem problem, Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  tiling.for_each_element(plane.out.row_samples(), plane.out.height, [&](int64_t sample, int64_t y) {
    float sum = 0;
    plane.for_each_tap<T>(problem.border, sample, y,
                          [&](T value, int /*i*/, int /*j*/) { sum += static_cast<float>(value); });
    plane.out.row<T>(y)[sample] = narrow<T>(sum / static_cast<float>(plane.area()), problem.rounding);
  });
}

void run(const BlurProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  with_type(problem.in.type, [&]<class T>(T) {
    launch(context, tiling.thread_per_element(), blur_float_sum<T>, problem, tiling);
  });
}

const Registration float_sum(Variant<BlurProblem>{
    .info = {.name = "float-sum",
             .idea = "Each thread adds up one window in f32, rounding at every step.",
             .accuracy = Accuracy::bounded,
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::float_sum_blur
