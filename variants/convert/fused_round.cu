#include "variants/convert/fused_round.cuh"
#include "variants/convert/rows.cuh"

namespace pixelproof::fused_round_convert {
namespace {

template <class In, class Out>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 5) convert_fused(RowTeams teams, ConvertProblem problem) {
  convert_rows<In, Out, fused_group<In, Out>, true>(
      problem, teams, [&](const auto& samples) { return fused_round<Out>(samples, problem.scale); });
}

void run(const ConvertProblem& problem, Context& context) {
  with_fused_types(problem, [&]<class In, class Out>(In, Out) {
    launch_on_rows(problem, fused_group<In, Out>, context, convert_fused<In, Out>);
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
