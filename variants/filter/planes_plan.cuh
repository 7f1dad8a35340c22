// Any weights, over the divisor, are rounded to 24-bit fixed point. Their sums are then exact, so the only
// error is that first rounding's, which the host bounds.
#pragma once

#include "variants/filter/banded.cuh"
#include "variants/filter/likely_ties.hpp"
#include "variants/filter/redo.cuh"

namespace pixelproof {

constexpr int weight_planes = 3;

/// The true result, plus a half if it is to be rounded, lies above (value - doubt) / 2^bits and below value /
/// 2^bits.
struct FixedPoint {
  int start;  ///< Of the middle plane's sum.
  int bits, doubt;

  [[nodiscard]] __device__ static int value(int low, int middle, int high) {
    return high * 256 + (middle + (low >> 8));
  }

  /// The results of four values.
  [[nodiscard]] __device__ unsigned word(const int* values) const {
    return pack_saturated(values[0] >> bits, values[1] >> bits, values[2] >> bits, values[3] >> bits);
  }

  /// A bit for each value whose result is in doubt. The whole warp must ask together.
  template <int count>
  [[nodiscard]] __device__ unsigned doubts(const int (&values)[count]) const {
    const auto fraction = [&](int value) { return static_cast<int>(value & ((1U << bits) - 1)); };
    int least_fraction = doubt;
#pragma unroll
    for (const int value : values) least_fraction = lesser(least_fraction, fraction(value));
    unsigned found = 0;
    if (!__any_sync(all_lanes, least_fraction < doubt)) return found;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      // Outside 1 to 255, both candidates clamp alike.
      if (fraction(values[i]) < doubt && static_cast<unsigned>((values[i] >> bits) - 1) < 255)
        found |= 1U << i;
    }
    return found;
  }
};

/// Three more planes below those, which hold most `f32` weights with no rounding at all.
struct FinePlanes {
  static constexpr int more_bits = 8 * weight_planes;

  double scale = 0;  ///< Makes each weight whole. It is 0 if none does.
  int start;         ///< As `FixedPoint`'s, with no doubt.
  bool ties_to_even;
  bool go_first;  ///< Three planes would leave too many doubts.

  [[nodiscard]] __host__ __device__ bool are_exact() const { return scale != 0; }

  static FinePlanes of(const FilterProblem& problem, const Weights& weights, int bits, double offset) {
    const double scale = std::ldexp(1.0, bits + 8 + more_bits) / problem.divisor;
    const auto is_whole = [](double value) { return value == std::rint(value); };
    if (!std::has_single_bit(static_cast<unsigned>(problem.divisor)) ||
        !is_whole(std::ldexp(problem.delta, bits)) ||
        !std::ranges::all_of(std::span(weights.values, problem.count_of(weights.window)),
                             [&](float weight) { return is_whole(weight * scale); }))
      return {};
    return {scale, static_cast<int>(offset), problem.rounding == Rounding::nearest_even,
            ties_are_likely(problem, weights)};
  }
};

struct PlanesPlan {
  PlanShape shape;
  Band<weight_planes> band;
  FixedPoint fixed;
  FinePlanes fine;
  RedoPlan redo;
};

inline std::optional<PlanesPlan> make_planes_plan(const FilterProblem& problem, const Weights& weights) {
  const std::span values(weights.values, weights.window.width * weights.window.height);
  double largest = 0;
  double reach = std::fabs(problem.delta) + 1;
  for (const float value : values) {
    largest = std::max(largest, std::fabs(static_cast<double>(value)) / problem.divisor);
    reach += 255 * std::fabs(static_cast<double>(value)) / problem.divisor;
  }
  // The most fraction bits at which a weight fits three signed bytes, and every sum an `int`. A weight has 8
  // more.
  constexpr int fewest_bits = 8;
  int bits = 22;
  while (bits >= fewest_bits &&
         (std::ldexp(largest, bits + 8) > 0x7f7f7f || std::ldexp(reach, bits) > 0x1p30))
    --bits;
  if (bits < fewest_bits) return std::nullopt;

  PlanesPlan plan{.shape = Band<weight_planes>::shape_for(problem, weights),
                  .fixed = {.bits = bits},
                  .redo = {problem, weights}};
  double most_under = 0;
  double most_over = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double scaled = std::ldexp(static_cast<double>(values[index]) / problem.divisor, bits + 8);
    plan.band.set(plan.shape, static_cast<int>(index), static_cast<int>(std::rint(scaled)));
    (scaled > std::rint(scaled) ? most_under : most_over) +=
        std::fabs(scaled - std::rint(scaled)) * 255 / 256;
  }
  // Dropping the lowest plane's last byte loses less than 1 more. The margin covers these doubles, and makes
  // it strict.
  constexpr double margin = 0.01;
  const double offset =
      std::ldexp(problem.delta + (problem.rounding == Rounding::toward_zero ? 0.0 : 0.5), bits);
  plan.fixed.start = static_cast<int>(std::ceil(offset + most_under + 1 + margin));
  plan.fixed.doubt = static_cast<int>(std::ceil(plan.fixed.start - offset + most_over + margin));
  plan.fine = FinePlanes::of(problem, weights, bits, offset);
  return plan.fixed.doubt <= 1 << (bits - 5) ? std::optional(plan) : std::nullopt;
}

}  // namespace pixelproof
