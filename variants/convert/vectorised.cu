#include "variants/common/groups.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof {
namespace {

constexpr int group = 4;
using Tiles = GroupTiling<group, 4>;

template <class In, class Out>
__global__ void __launch_bounds__(usual_threads, 5)
    convert_vectorised(ConvertProblem problem, Tiles tiling, Affine affine) {
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_group(
      out.row_samples(), out.height,
      [&](int64_t x, int y, int present) { return Group<In, group>::load(in.row<In>(y) + x, present); },
      [&](int64_t x, int y, int present, const Group<In, group>& samples) {
        double values[group];
#pragma unroll
        for (int i = 0; i < group; ++i) values[i] = samples[i];
        affine.apply(values);
        Out narrowed[group];
        narrow_all(values, problem.rounding, narrowed);
        Group<Out, group> results;
#pragma unroll
        for (int i = 0; i < group; ++i) results.set(i, narrowed[i]);
        results.store(out.row<Out>(y) + x, present);
      });
}

void run(const ConvertProblem& given, Context& context) {
  ConvertProblem problem = given;
  join_rows(problem.in, problem.out);
  const Tiles tiling(problem.out, problem.out.planes(), problem.out.plane_channels());
  with_types(problem, [&]<class In, class Out>(In, Out) {
    launch(context, tiling.shape(), convert_vectorised<In, Out>, problem, tiling,
           Affine(problem, problem.in.type));
  });
}

const Registration vectorised(Variant<ConvertProblem>{
    .info = {.name = "vectorised",
             .idea = "Four samples an access, several accesses in flight, and doubles where they are exact."},
    .priority = [](const ConvertProblem&) { return 10; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof
