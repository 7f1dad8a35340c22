// One product for each row of the window and each plane of the weights. On most windows it loses to
// `tensor-cells`, whose matrices hold fewer zeros.
#include "variants/filter/planes_plan.cuh"

namespace pixelproof::tensor_planes_filter {
namespace {

struct PlaneBands {
  using Plan = PlanesPlan;
  [[maybe_unused]] static constexpr int blocks_wanted = 3;  // The simulator has no launch bounds.
  static constexpr int outputs = 8 * patch_blocks;

  /// Puts the results in the patch, and returns a bit for each that is in doubt.
  __device__ static unsigned put_results(const Plan& plan, const Patch& patch) {
    const FixedPoint fixed = plan.fixed;
    const auto sums = patch.sums<weight_planes>(plan.shape.window.height, fixed.start);
    int values[outputs];
#pragma unroll
    for (int i = 0; i < outputs; ++i)
      values[i] = FixedPoint::value(sums.sum(0, i), sums.sum(1, i), sums.sum(2, i));
#pragma unroll
    for (int i = 0; i < outputs; i += 4) Patch::put(i, fixed.word(values + i));
    return fixed.doubts(values);
  }

  __device__ static bool compute(const Plan& plan, const ByteTile& tile) {
    bool settled = true;
    for_each_patch(plan.shape, plan.band, tile, [&](const Patch& patch) {
      if (!settled) return;
      const unsigned doubts = put_results(plan, patch);
      patch.store(tile);
      settled =
          redo_doubts(plan.shape, plan.redo, tile, doubts, [&](int bit) { return patch.place_of(bit); });
    });
    return settled;
  }
};

void run(const FilterProblem& problem, Context& context) {
  run_byte_tiles<WithTileRedo<PlaneBands>>(problem, context, make_planes_plan,
                                           Band<weight_planes>::expanded_vectors(problem));
}

const Registration tensor_planes(Variant<FilterProblem>{
    .info = {.name = "tensor-planes",
             .idea = "Weights in fixed point, as three planes of bytes for the int8 tensor cores; pixels "
                     "left in doubt are redone exactly.",
             .inputs =
                 "u8 to u8, with host weights of up to 17 x 17 samples, below about 30 times the divisor",
             // Outputs past the image are summed from unstaged bytes, and dropped, doubtful or not.
             .meant = {"uninitialised byte_filter.cuh"}},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_planes_plan); },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::tensor_planes_filter
