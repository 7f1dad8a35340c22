// From whole numbers to bytes through `f32`, with no conversion instruction either way.
//
// The bits of a whole number below 2^23, read as a float, are that number x 2^-149. Weights carry 2^100 of
// that back, which keeps sums far from underflow, and a last multiply by 2^-100 rounds to a whole number's
// bits again. A negative result has its sign bit, so it clamps to 0 as an `int`.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/common/kernel.cuh"

namespace pixelproof {

constexpr float weight_lift = 0x1p100F;
constexpr float sum_unit = 0x1p-49F;  ///< A result of 1, in a sum.

/// Truncating is rounding what is a half less, once boundaries are out of the question.
inline double offset_to_round(Rounding rounding) { return rounding == Rounding::toward_zero ? -0.5 : 0; }

/// Rounds sums to nearest-even, and returns how far the furthest moved.
template <int count>
__device__ float round_sums(const float (&sums)[count], int (&results)[count]) {
  float furthest = 0;
#pragma unroll
  for (int i = 0; i < count; ++i) {
    const float rounded = sums[i] * (1 / weight_lift);
    results[i] = __float_as_int(rounded);
    furthest = fmaxf(furthest, fabsf(fmaf(rounded, -weight_lift, sums[i])));
  }
  return furthest;
}

/// A sum with this error is in doubt if rounding moves it so far.
inline float doubtful_distance(double error) { return static_cast<float>(0.5 - error - 0x1p-24) * sum_unit; }

}  // namespace pixelproof
