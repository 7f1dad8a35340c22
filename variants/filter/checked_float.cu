// Sums in f32, with a bound on their error. A sum that is further than the bound from every rounding boundary is
// settled; the warp redoes the others together. Loses when most results are ties.
#include <cmath>

#include "variants/filter/byte_tile.cuh"

namespace pixelproof {
namespace {

constexpr int padded_width = 20;
// A byte's bits, read as a float, are the byte x 2^-149, so converting it costs nothing. The weights make up for most
// of that, which keeps the sums far from underflow.
constexpr double weight_scale = 0x1p100;
constexpr double sum_scale = 0x1p49;

struct alignas(16) FloatPlan {
  float weights[tallest_taps][padded_width];
  Window window;
  int channels;
  float to_unit, unit_offset;  ///< Take a sum to its result / 255.
  float sure_within;           ///< Of an integer.
  double double_error;         ///< Of a sum in double.
  FilterEnd end;
};

std::optional<FloatPlan> make_plan(const FilterProblem& problem, const Weights& weights) {
  const Window window = weights.window;
  // Truncating is rounding what is a half less, once boundaries are out of the question.
  const double offset = problem.delta - (problem.rounding == Rounding::toward_zero ? 0.5 : 0);
  FloatPlan plan{.window = window, .channels = problem.in.plane_channels(), .to_unit = static_cast<float>(sum_scale / problem.divisor / 255),
                 .unit_offset = static_cast<float>(offset / 255), .end = FilterEnd(problem)};
  // Each FMA errs by 2^-24 of its result, which lies between the sums so far of the negative and the positive terms.
  double positive = 0;
  double negative = 0;
  double partial_sums = 0;
  for (int index = 0; index < window.width * window.height; ++index) {
    const double weight = weights.values[index];
    if (std::fabs(weight) > 0x1p24) return std::nullopt;
    plan.weights[index / window.width][index % window.width * plan.channels] = static_cast<float>(weight * weight_scale);
    (weight > 0 ? positive : negative) += 255 * std::fabs(weight);
    if (weight != 0) partial_sums += std::max(positive, negative);
  }
  // Then come the roundings of the two constants, of the FMA that applies them, and of the distance itself.
  const double error = 1.01 * 0x1p-24 * ((partial_sums + std::max(positive, negative)) / problem.divisor + std::fabs(offset) + 256 + 2);
  if (error > 0.05) return std::nullopt;
  plan.sure_within = static_cast<float>(0.5 - error);
  plan.double_error = 0x1p-48 * (positive + negative);  // At most 10 terms a lane, then 5 steps across the lanes.
  return plan;
}

/// The whole warp computes one output, in double or if need be exactly.
__device__ __attribute__((noinline)) void redo(const FloatPlan& plan, int x, int y, Plane out, Tile origin) {
  const int width = plan.window.width;
  const auto term = [&](int tap) {
    const int j = tap / width;
    const int sample = (tap - j * width) * plan.channels;
    return plan.weights[j][sample] * (1 / weight_scale) * reinterpret_cast<const uint8_t*>(ByteTile::row(y + j))[x + sample];
  };
  const int taps = width * plan.window.height;
  double sum = 0;
  for (int tap = lane_rank(); tap < taps; tap += warp_size) sum += term(tap);
  sum = warp_inclusive_sum(sum);
  if (lane_rank() != warp_size - 1 || plan.end.store_if_sure({sum, plan.double_error}, out, origin.x + x, origin.y + y)) return;
  ExactSum exact;
  for (int tap = 0; tap < taps; ++tap) exact.add(term(tap));
  plan.end.store_exact(exact, out, origin.x + x, origin.y + y);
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
    for (int i = 0; i < vector_bytes + width - 1; ++i) inputs.each[i] = __uint_as_float(__byte_perm(words[i / 4], 0, 0x4440 + i % 4));
    return inputs;
  }

  /// Stores a row, and returns a bit for each of this lane's outputs that is in doubt.
  __device__ static unsigned finish(const Plan& plan, const ByteTile& tile, int y, const float (&sums)[vector_bytes]) {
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
    const int present = y < tile.rows() ? lesser(greater(tile.outputs() - lane_rank() * vector_bytes, 0), vector_bytes) : 0;
    return doubts & ((1U << present) - 1);
  }

  __device__ static void compute(const Plan& plan, const ByteTile& tile, const Plane& out, int y) {
    float sums[2][vector_bytes] = {};
    sum_two_rows(y, plan.window.height, sums[0], sums[1], [](int row) { return read(row); }, [&](float(&row)[vector_bytes], const Inputs& inputs, int j) {
#pragma unroll
      for (int tap = 0; tap < width; ++tap) {
        const float4 four = reinterpret_cast<const float4*>(plan.weights[j])[tap / 4];
        const float weights[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int i = 0; i < vector_bytes; ++i) row[i] = fmaf(weights[tap % 4], inputs.each[i + tap], row[i]);
      }
    });
    unsigned doubts = finish(plan, tile, y, sums[0]);
    doubts |= finish(plan, tile, y + 1, sums[1]) << vector_bytes;
    while (const unsigned lanes = __ballot_sync(all_lanes, doubts != 0)) {
      __syncwarp();  // Orders the vector stores before the bytes that mend them.
      const int lane = __ffs(static_cast<int>(lanes)) - 1;
      const int bit = __shfl_sync(all_lanes, __ffs(static_cast<int>(doubts)) - 1, lane);
      if (lane == lane_rank()) doubts &= doubts - 1;
      redo(plan, lane * vector_bytes + bit % vector_bytes, y + bit / vector_bytes, out, tile.origin());
    }
  }
};

template <int width, int... wider>
void run_at_width(const FilterProblem& problem, Context& context) {
  if constexpr (sizeof...(wider) > 0) {
    if (spread_width(problem) > width) return run_at_width<wider...>(problem, context);
  }
  run_byte_tiles<CheckedFloats<width>>(problem, context, make_plan);
}

const Registration checked_float(Variant<FilterProblem>{
    .info = {.name = "checked-float", .idea = "Sums in f32 with an error bound; the few pixels that it leaves in doubt are redone exactly.",
             .inputs = "u8 to u8, with host weights of up to 17 x 17 samples whose error bound is below 0.05"},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_plan); },
    .priority = [](const FilterProblem&) { return 30; },
    .run = run_at_width<3, 5, 7, 9, 11, 13, 15, widest_taps>,
});

}  // namespace
}  // namespace pixelproof
