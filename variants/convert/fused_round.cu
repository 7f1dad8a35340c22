#include "variants/common/groups.cuh"
#include "variants/convert/fused_round.cuh"

namespace pixelproof::fused_round_convert {
namespace {

template <class In, class Out>
using Tiles = GroupTiling<fused_group<In, Out>, 4>;

template <class In, class Out>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 6)
    convert_fused(ConvertProblem problem, Tiles<In, Out> tiling) {
  using Samples = Group<In, fused_group<In, Out>>;
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_group(
      out.row_samples(), out.height,
      [&](int64_t x, int y, int present) { return Samples::load(in.row<In>(y) + x, present); },
      [&](int64_t x, int y, int present, const Samples& samples) {
        fused_round<Out>(samples, problem.scale).store(out.row<Out>(y) + x, present);
      });
}

void run(const ConvertProblem& given, Context& context) {
  ConvertProblem problem = given;
  join_rows(problem.in, problem.out);
  with_fused_types(problem, [&]<class In, class Out>(In, Out) {
    const Tiles<In, Out> tiling(problem.out, problem.out.planes(), problem.out.plane_channels());
    launch(context, tiling.shape(), convert_fused<In, Out>, problem, tiling);
  });
}

const Registration fused(Variant<ConvertProblem>{
    .info = {.name = "fused-round",
             .idea = "One FMA scales and rounds, so no sample goes through a conversion instruction.",
             .inputs =
                 "a float, with no divisor or offset: to u8 or u16 by nearest-even, or unscaled to a float",
             .takes_f16 = true},
    .accepts = rounds_in_one_fma,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::fused_round_convert
