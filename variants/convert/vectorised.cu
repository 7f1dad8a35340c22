#include "variants/common/groups.cuh"
#include "variants/convert/affine.cuh"

namespace pixelproof::vectorised_convert {
namespace {

constexpr int group = 4;
using Tiles = GroupTiling<group, 4>;

/// A kernel for each pair of widths. Among the types of one width, the whole grid takes one branch.
template <class InBits, class OutBits>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 5)
    convert_vectorised(ConvertProblem problem, Tiles tiling, Affine affine) {
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_group(
      out.row_samples(), out.height,
      [&](int64_t x, int y, int present) {
        return Group<InBits, group>::load(in.row<InBits>(y) + x, present);
      },
      [&](int64_t x, int y, int present, const Group<InBits, group>& samples) {
        double values[group] = {};
        on_type_as_wide_as<InBits>(problem.in.type, [&]<class In>(In) {
#pragma unroll
          for (int i = 0; i < group; ++i) values[i] = from_bits<In>(samples[i]);
        });
        affine.apply(values);
        Group<OutBits, group> results;
        on_type_as_wide_as<OutBits>(problem.out.type, [&]<class Out>(Out) {
          Out narrowed[group];
          narrow_all(values, problem.rounding, narrowed);
#pragma unroll
          for (int i = 0; i < group; ++i) results.set(i, bits_of(narrowed[i]));
        });
        results.store(out.row<OutBits>(y) + x, present);
      });
}

void run(const ConvertProblem& given, Context& context) {
  ConvertProblem problem = given;
  join_rows(problem.in, problem.out);
  const Tiles tiling(problem.out, problem.out.planes(), problem.out.plane_channels());
  with_bits_of(problem.in.type, [&]<class InBits>(InBits) {
    with_bits_of(problem.out.type, [&]<class OutBits>(OutBits) {
      launch(context, tiling.shape(), convert_vectorised<InBits, OutBits>, problem, tiling,
             Affine(problem, problem.in.type));
    });
  });
}

const Registration vectorised(Variant<ConvertProblem>{
    .info = {.name = "vectorised",
             .idea = "Four samples an access, several accesses in flight, and doubles where they are exact.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::vectorised_convert
