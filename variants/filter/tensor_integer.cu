#include "variants/filter/banded.cuh"
#include "variants/filter/byte_scaling.cuh"

namespace pixelproof {
namespace {

struct IntegerBands {
  struct Plan {
    PlanShape shape;
    Band<1> band;
    ByteScaling scaling;
  };
  static constexpr int blocks_wanted = 5;

  __device__ static void compute(const Plan& plan, const ByteTile& tile) {
    const ByteScaling scaling = plan.scaling;
    for_each_patch(plan.shape, plan.band, scaling.start, tile, [&](const Patch<1>& patch) {
      uint4 results[2];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        int sums[vector_bytes];
#pragma unroll
        for (int i = 0; i < vector_bytes; ++i) sums[i] = patch.sum(0, half, i);
        results[half] = scaling.finish(sums);
      }
      patch.store(tile, results);
    });
  }
};

std::optional<IntegerBands::Plan> make_plan(const FilterProblem& problem, const Weights& weights) {
  const std::optional<ByteScaling> scaling = ByteScaling::of(problem, weights);
  if (!scaling) return std::nullopt;
  IntegerBands::Plan plan{Band<1>::shape_for(problem, weights), {}, *scaling};
  for (int index = 0; index < weights.window.width * weights.window.height; ++index) {
    plan.band.set(plan.shape, index, static_cast<int>(weights.values[index] * scaling->scale));
  }
  return plan;
}

const Registration tensor_integer(Variant<FilterProblem>{
    .info = {.name = "tensor-integer", .idea = "Each row of weights is a banded matrix of bytes, for the int8 tensor cores.",
             .inputs = "u8 to u8, with host weights of up to 17 x 17 samples that a power of two scales to signed bytes"},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_plan); },
    .priority = [](const FilterProblem&) { return 60; },
    .run = [](const FilterProblem& problem, Context& context) { run_byte_tiles<IntegerBands>(problem, context, make_plan, Band<1>::expanded_vectors(problem)); },
});

}  // namespace
}  // namespace pixelproof
