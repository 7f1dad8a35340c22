#include "variants/common/groups.cuh"
#include "variants/convert/fused_round.cuh"

namespace pixelproof {
namespace {

constexpr int group = 4;
using Tiles = GroupTiling<group, 4>;
using Floats = Group<float, group>;

template <class Out>
__global__ void __launch_bounds__(usual_threads, 6) convert_fused(ConvertProblem problem, Tiles tiling) {
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_group(
      out.row_samples(), out.height,
      [&](int64_t x, int y, int present) { return Floats::load(in.row<float>(y) + x, present); },
      [&](int64_t x, int y, int present, const Floats& samples) {
        fused_round<Out>(samples, problem.scale).store(out.row<Out>(y) + x, present);
      });
}

void run(const ConvertProblem& given, Context& context) {
  ConvertProblem problem = given;
  join_rows(problem.in, problem.out);
  const Tiles tiling(problem.out, problem.out.planes(), problem.out.plane_channels());
  launch(context, tiling.shape(),
         problem.out.type == Type::u8 ? convert_fused<uint8_t> : convert_fused<std::uint16_t>, problem,
         tiling);
}

const Registration fused(Variant<ConvertProblem>{
    .info = {.name = "fused-round",
             .idea = "One FMA scales and rounds, so no sample goes through a conversion instruction.",
             .inputs = "f32 to u8 or u16, with no divisor or offset, nearest-even"},
    .accepts = rounds_in_one_fma,
    .priority = [](const ConvertProblem&) { return 20; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof
