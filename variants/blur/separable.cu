// Width + height additions instead of width x height, paid for by writing and reading the column sums.
#include "variants/blur/mean.cuh"

namespace pixelproof::separable_blur {
namespace {

/// Holds 255 samples, so the first pass rounds nothing.
template <class T>
using ColumnSum = std::conditional_t<sizeof(T) == 4, int64_t, int>;

template <class T>
__global__ void sum_columns(BlurProblem problem, Tiling tiling, ColumnSum<T>* sums) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const Plane& in = plane.in;
  tiling.for_each_element(in.row_samples(), in.height, [&](int64_t sample, int64_t y) {
    const Column<T> column(in, problem.border, sample);
    ColumnSum<T> sum = 0;
    for (int j = 0; j < plane.window.height; ++j) {
      sum += column[border_index(y - plane.window.anchor_y + j, in.height, problem.border.mode)];
    }
    sums[in.samples_before + y * in.row_samples() + sample] = sum;
  });
}

template <class T>
__global__ void sum_rows(BlurProblem problem, Tiling tiling, const ColumnSum<T>* sums) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const Plane& in = plane.in;
  tiling.for_each_element(in.row_samples(), in.height, [&](int64_t sample, int64_t y) {
    const auto channel = static_cast<int>(sample % in.channels);
    const int64_t left = sample / in.channels - plane.window.anchor_x;
    const int64_t constant =
        int64_t{border_value<T>(problem.border, in.first_channel + channel)} * plane.window.height;
    const ColumnSum<T>* row = sums + in.samples_before + y * in.row_samples() + channel;
    Mean<T> mean;
    for (int i = 0; i < plane.window.width; ++i) {
      const int64_t x = border_index(left + i, in.width, problem.border.mode);
      mean.add(x == outside ? constant : row[x * in.channels]);
    }
    plane.out.row<T>(y)[sample] = mean.finish(plane.area(), problem.rounding);
  });
}

void run(const BlurProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  with_integer_type(problem.in.type, [&]<class T>(T) {
    auto* sums = context.scratch<ColumnSum<T>>(problem.in.pixels * problem.in.channels);
    launch(context, tiling.thread_per_element(), sum_columns<T>, problem, tiling, sums);
    launch(context, tiling.thread_per_element(), sum_rows<T>, problem, tiling, sums);
  });
}

const Registration separable(Variant<BlurProblem>{
    .info = {.name = "separable",
             .idea = "Columns, then rows, through an intermediate wide enough that only the end rounds.",
             .inputs = "integer types"},
    .accepts = has_integer_samples,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::separable_blur
