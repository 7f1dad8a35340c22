#include "variants/common/flawed.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof::rows_in_grid_y_convert {
namespace {

__global__ void convert_rows(ConvertProblem problem) {
  const Plane in = problem.in.plane(static_cast<int>(blockIdx.z));
  const Plane out = problem.out.plane(static_cast<int>(blockIdx.z));
  for (int64_t i = threadIdx.x; i < out.row_samples() && static_cast<int>(blockIdx.y) < out.height;
       i += blockDim.x) {
    out.row<uint8_t>(blockIdx.y)[i] = narrow<uint8_t>(
        affine_by_wide_sum(in.row<uint8_t>(blockIdx.y)[i], problem.scale, problem.divisor, problem.offset),
        problem.rounding);
  }
}

void run(const ConvertProblem& problem, Context& context) {
  const dim3 grid(1, problem.out.tallest, problem.out.planes());
  launch(context, {grid, static_cast<unsigned>(fitting_width(problem.out.widest, usual_threads))},
         convert_rows, problem);
}

const Registration registered(Variant<ConvertProblem>{
    .info = flaw("rows-in-grid-y", "A block for each row, along an axis of the grid that ends at 65,535.",
                 "u8 to u8", "failure"),
    .accepts =
        [](const ConvertProblem& problem) {
          return problem.in.type == Type::u8 && problem.out.type == Type::u8;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::rows_in_grid_y_convert
