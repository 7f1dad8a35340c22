#include "variants/common/tiling.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof {
namespace {

template <class In, class Out>
__global__ void convert_scalar(ConvertProblem problem, Tiling tiling) {
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_element(out.row_samples(), out.height, [&](int64_t sample, int64_t y) {
    const double value =
        affine_by_wide_sum(in.row<In>(y)[sample], problem.scale, problem.divisor, problem.offset);
    out.row<Out>(y)[sample] = narrow<Out>(value, problem.rounding);
  });
}

void run(const ConvertProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  with_types(problem, [&]<class In, class Out>(In, Out) {
    launch(context, tiling.thread_per_element(), convert_scalar<In, Out>, problem, tiling);
  });
}

const Registration scalar(Variant<ConvertProblem>{
    .info = {.name = "scalar", .idea = "Each thread converts one sample, in wide fixed point."},
    .run = run,
});

}  // namespace
}  // namespace pixelproof
