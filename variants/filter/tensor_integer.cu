// Weights that are signed bytes are one plane of banded.cuh, which shows who holds what. Nothing rounds.
#include "variants/filter/banded.cuh"
#include "variants/filter/byte_scaling.cuh"

namespace pixelproof::tensor_integer_filter {
namespace {

struct IntegerBands {
  struct Plan {
    PlanShape shape;
    Band<1> band;
    ByteScaling scaling;
  };
  [[maybe_unused]] static constexpr int blocks_wanted = 5;  // The simulator has no launch bounds.

  __device__ static void compute(const Plan& plan, const ByteTile& tile) {
    const ByteScaling scaling = plan.scaling;
    for_each_patch(plan.shape, plan.band, tile, [&](const Patch& patch) {
      // 1. Multiply.
      const auto banded = patch.sums<1>(plan.shape.window.height, scaling.start);
#pragma unroll
      for (int first = 0; first < 2 * vector_bytes; first += vector_bytes) {
        int sums[vector_bytes];
#pragma unroll
        for (int i = 0; i < vector_bytes; ++i) sums[i] = banded.sum(0, first + i);
        // 2. Clamp and divide.
        const uint4 results = scaling.finish(sums);
        const unsigned words[4] = {results.x, results.y, results.z, results.w};
#pragma unroll
        for (int i = 0; i < 4; ++i) Patch::put(first + 4 * i, words[i]);
      }
      // 3. Store whole vectors.
      patch.store(tile);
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
    .info = {.name = "tensor-integer",
             .idea = "Each row of weights is a banded matrix of bytes, for the int8 tensor cores.",
             .inputs = "u8 to u8, with host weights of up to 17 x 17 samples that a power of two scales to "
                       "signed bytes"},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_plan); },
    .run =
        [](const FilterProblem& problem, Context& context) {
          run_byte_tiles<IntegerBands>(problem, context, make_plan, Band<1>::expanded_vectors(problem));
        },
});

}  // namespace
}  // namespace pixelproof::tensor_integer_filter
