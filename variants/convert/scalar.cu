#include "variants/common/tiling.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof::scalar_convert {
namespace {

/// The types are run-time values: beside the arithmetic, that costs nothing.
__global__ void convert_scalar(ConvertProblem problem, Tiling tiling) {
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_element(out.row_samples(), out.height, [&](int64_t sample, int64_t y) {
    double value = 0;
    on_type(problem.in.type, [&]<class In>(In) { value = in.row<In>(y)[sample]; });
    value = affine_by_wide_sum(value, problem.scale, problem.divisor, problem.offset);
    on_type(problem.out.type,
            [&]<class Out>(Out) { out.row<Out>(y)[sample] = narrow<Out>(value, problem.rounding); });
  });
}

void run(const ConvertProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  launch(context, tiling.thread_per_element(), convert_scalar, problem, tiling);
}

const Registration scalar(Variant<ConvertProblem>{
    .info = {.name = "scalar",
             .idea = "Each thread converts one sample, in wide fixed point.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::scalar_convert
