#include "variants/blur/mean.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::running_float_sum_blur {
namespace {

__global__ void run_down_columns(BlurProblem problem, Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  const Window window = plane.window;
  tiling.for_each_element(plane.out.row_samples(), 1, [&](int64_t sample, int64_t /*y*/) {
    const auto row_sum = [&](int64_t y) {
      const int row = border_index(y - window.anchor_y, plane.in.height, problem.border.mode);
      float sum = 0;
      for (int i = 0; i < window.width; ++i)
        sum +=
            Column<float>(plane.in, problem.border, sample + (i - window.anchor_x) * plane.in.channels)[row];
      return sum;
    };
    float sum = 0;
    for (int j = 0; j < window.height - 1; ++j) sum += row_sum(j);
    for (int64_t y = 0; y < plane.out.height; sum -= row_sum(y++)) {
      sum += row_sum(y + window.height - 1);
      plane.out.row<float>(y)[sample] =
          narrow<float>(sum / static_cast<float>(plane.area()), problem.rounding);
    }
  });
}

void run(const BlurProblem& problem, Context& context) {
  const int channels = problem.out.plane_channels();
  const Tiling tiling(problem.out, problem.out.planes(), warp_size, 1,
                      [=](const ImageRecord& image) { return Extent{int64_t{image.width} * channels, 1}; });
  launch(context, tiling.thread_per_element(), run_down_columns, problem, tiling);
}

VariantInfo bounded(VariantInfo info) {
  info.accuracy = Accuracy::bounded;
  return info;
}

const Registration registered(Variant<BlurProblem>{
    .info = bounded(flaw("running-float-sum",
                         "A running sum in f32, in which a large value or a NaN leaves a trace for ever.",
                         "f32")),
    .accepts = [](const BlurProblem& problem) { return problem.in.type == Type::f32; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::running_float_sum_blur
