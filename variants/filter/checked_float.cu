// Sums in f32, with a bound on their error. A sum that is further than the bound from every rounding boundary
// is settled; the warp redoes the others together. Loses to `tensor-planes`, most of all for large windows,
// whose bound is wide.
#include <cmath>

#include "variants/filter/redo.cuh"

namespace pixelproof::checked_float_filter {
namespace {

constexpr int padded_width = 20;
// A byte's bits, read as a float, are the byte x 2^-149, so converting it costs nothing. The weights make up
// for most of that, which keeps the sums far from underflow.
constexpr double weight_scale = 0x1p100;
constexpr double sum_scale = 0x1p49;

struct FloatPlan {
  PlanShape shape;
  float weights[tallest_taps][padded_width];
  float to_unit, unit_offset;  ///< Take a sum to its result / 255.
  float sure_within;           ///< Of an integer.
  RedoPlan redo;
};

std::optional<FloatPlan> make_plan(const FilterProblem& problem, const Weights& weights) {
  const Window window = weights.window;
  const double offset = rounding_offset(problem);
  FloatPlan plan{.shape = {problem, weights},
                 .to_unit = static_cast<float>(sum_scale / problem.divisor / 255),
                 .unit_offset = static_cast<float>(offset / 255),
                 .redo = {problem, weights}};
  for (int index = 0; index < window.width * window.height; ++index) {
    const double weight = weights.values[index];
    if (std::fabs(weight) > 0x1p24) return std::nullopt;
    plan.weights[index / window.width][plan.shape.sample_of(index % window.width)] =
        static_cast<float>(weight * weight_scale);
  }
  // After the sum, the two constants are rounded, and the FMA that applies them, and the distance itself.
  const SumBounds sums(weights);
  const double error = 1.01 * 0x1p-24 *
                       ((sums.partial_sums + std::max(sums.positive, sums.negative)) / problem.divisor +
                        std::fabs(offset) + 256 + 2);
  if (error > 0.05) return std::nullopt;
  plan.sure_within = static_cast<float>(0.5 - error);
  return plan;
}

template <int width>
struct CheckedFloats {
  using Plan = FloatPlan;
  struct Inputs {
    float each[vector_bytes + width - 1];
  };

  __device__ static Inputs read(int y) {
    unsigned words[8];
    ByteTile::read(y, words);
    Inputs inputs;
#pragma unroll
    for (int i = 0; i < vector_bytes + width - 1; ++i)
      inputs.each[i] = __uint_as_float(__byte_perm(words[i / 4], 0, 0x4440 + i % 4));
    return inputs;
  }

  /// Stores a row, and returns a bit for each of this lane's outputs that is in doubt.
  __device__ static unsigned finish(const Plan& plan, const ByteTile& tile, int y,
                                    const float (&sums)[vector_bytes]) {
    constexpr float to_integer = 0x1p23F;  // Adding it rounds, and leaves the integer in the low bits.
    unsigned rounded[vector_bytes];
    unsigned doubts = 0;
#pragma unroll
    for (int i = 0; i < vector_bytes; ++i) {
      const float unit = __saturatef(fmaf(sums[i], plan.to_unit, plan.unit_offset));
      const float shifted = fmaf(unit, 255, to_integer);
      rounded[i] = __float_as_uint(shifted);
      if (fabsf(fmaf(unit, 255, to_integer - shifted)) >= plan.sure_within) doubts |= 1U << i;
    }
    tile.store(y, gather_bytes(rounded, 0));
    const int present =
        y < tile.rows() ? lesser(greater(tile.outputs() - lane_rank() * vector_bytes, 0), vector_bytes) : 0;
    return doubts & ((1U << present) - 1);
  }

  __device__ static void compute(const Plan& plan, const ByteTile& tile, int y) {
    float sums[2][vector_bytes] = {};
    sum_two_rows(
        y, plan.shape.window.height, sums[0], sums[1], [](int row) { return read(row); },
        [&](float(&row)[vector_bytes], const Inputs& inputs, int j) {
#pragma unroll
          for (int tap = 0; tap < width; ++tap) {
            const float4 four = reinterpret_cast<const float4*>(plan.weights[j])[tap / 4];
            const float weights[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
            for (int i = 0; i < vector_bytes; ++i)
              row[i] = fmaf(weights[tap % 4], inputs.each[i + tap], row[i]);
          }
        });
    unsigned doubts = finish(plan, tile, y, sums[0]);
    doubts |= finish(plan, tile, y + 1, sums[1]) << vector_bytes;
    redo_doubts<false>(plan.shape, plan.redo, tile, doubts, [&](int bit) {
      return int2{lane_rank() * vector_bytes + bit % vector_bytes, y + bit / vector_bytes};
    });
  }
};

template <int width, int... wider>
void run_at_width(const FilterProblem& problem, Context& context) {
  if constexpr (sizeof...(wider) > 0) {
    if (spread_width(problem) > width) return run_at_width<wider...>(problem, context);
  }
  run_byte_tiles<InRowPairs<CheckedFloats<width>>>(problem, context, make_plan);
}

const Registration checked_float(Variant<FilterProblem>{
    .info =
        {.name = "checked-float",
         .idea =
             "Sums in f32 with an error bound; the few pixels that it leaves in doubt are redone exactly.",
         .inputs = "u8 to u8, with host weights of up to 17 x 17 samples whose error bound is below 0.05"},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_plan); },
    .run = run_at_width<3, 5, 7, 11, 15, widest_taps>,
});

}  // namespace
}  // namespace pixelproof::checked_float_filter
