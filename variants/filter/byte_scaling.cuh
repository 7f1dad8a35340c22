#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <pixelproof/filter.hpp>

#include "runtime/intrinsics.cuh"
#include "variants/common/byte_divider.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

/// Weights that a power of two scales to signed bytes: the result is (start + sum) / divisor, in integers.
struct WholeWeights {
  float scale;
  int start;
  unsigned divisor;

  static std::optional<WholeWeights> of(const FilterProblem& problem, const Weights& weights) {
    const std::span values(weights.values, weights.window.width * weights.window.height);
    const auto is_whole = [](double value) { return value == std::trunc(value); };
    for (int shift = 0; std::ldexp(problem.divisor, shift) < 1 << 16; ++shift) {
      const double scale = std::ldexp(1.0, shift);
      const double divisor = scale * problem.divisor;
      const double start = problem.delta * divisor;
      if (!is_whole(start) ||
          !std::ranges::all_of(values, [&](float value) { return is_whole(value * scale); }))
        continue;
      if (std::fabs(start) > 1 << 30 || std::ranges::any_of(values, [&](float value) {
            return value * scale < -128 || value * scale > 127;
          }))
        break;
      return WholeWeights{static_cast<float>(scale), static_cast<int>(start), static_cast<unsigned>(divisor)};
    }
    return std::nullopt;
  }
};

/// From the sums of whole weights to bytes.
struct ByteScaling {
  float scale;
  int start, most;  ///< With the divider's bias.
  ByteDivider divider;

  static std::optional<ByteScaling> of(const FilterProblem& problem, const Weights& weights) {
    const std::optional<WholeWeights> whole = WholeWeights::of(problem, weights);
    if (!whole) return std::nullopt;
    const ByteDivider divider(whole->divisor, problem.rounding);
    return ByteScaling{whole->scale, whole->start + static_cast<int>(divider.bias()),
                       static_cast<int>(255 * whole->divisor + divider.bias()), divider};
  }

  /// Sixteen results, from sums that include `start`.
  [[nodiscard]] __device__ uint4 finish(const int (&sums)[vector_bytes]) const {
    unsigned clamped[vector_bytes];
#pragma unroll
    for (int i = 0; i < vector_bytes; ++i) clamped[i] = clamp_from_zero(sums[i], most);
    return divider.bytes(clamped);
  }
};

}  // namespace pixelproof
