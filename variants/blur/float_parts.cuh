// Exact sums of floats are kept in parts: doubles that never round, and a count of what is not finite.
#pragma once

#include "variants/common/rounding.cuh"

namespace pixelproof {

/// Adding it rounds a smaller double to a multiple of 2^`unit`.
__device__ inline double rounder_to(int unit) {
  return __hiloint2double((1023 + 52 + unit) << 20 | 1 << 19, 0);
}

/// Joins parts from the smallest up. Each keeps at most half a unit of the next, and carries the rest, so
/// nothing cancels later.
class JoinedParts {
 public:
  __device__ explicit JoinedParts(double smallest) : whole_(smallest) {}

  /// `rounder` is that of the part's unit.
  __device__ void add(double part, double rounder) {
    const double carry = (whole_ + rounder) - rounder;
    low_ = __dadd_rd(low_, whole_ - carry), high_ = __dadd_ru(high_, whole_ - carry);
    whole_ = part + carry;
  }

  /// A double on the same side as the sum of every number of 48 bits.
  [[nodiscard]] __device__ double sum() const {
    const double low = __dadd_rd(low_, whole_);
    const double high = __dadd_ru(high_, whole_);
    if (low == high) return high;
    return __longlong_as_double(__double_as_longlong(high > 0 ? low : high) | 1);
  }

 private:
  double whole_, low_ = 0, high_ = 0;
};

/// A sum of these counts the infinities of each sign in 16 bits. A NaN is both.
__device__ inline unsigned infinities_in(float sample) {
  return (sample < INFINITY ? 0 : 1) + (sample > -INFINITY ? 0 : 1 << 16);
}

/// For a count that is not 0.
template <class T>
__device__ T mean_of_infinities(unsigned count) {
  const bool has_positive = (count & 0xffff) != 0;
  return has_positive && count > 0xffff ? canonical_nan<T>()
                                        : static_cast<T>(has_positive ? INFINITY : -INFINITY);
}

}  // namespace pixelproof
