// The one rounding at the end of every operator.
#pragma once

#include <limits>

#include "variants/common/kernel.cuh"

namespace pixelproof {

template <class T>
__device__ T canonical_nan() {
  return from_bits<T>(sizeof(T) == 2 ? Half::quiet_nan : 0x7fc00000);
}

template <class T, class Wide>
__host__ __device__ T clamp_to(Wide value) {
  return static_cast<T>(
      lesser<Wide>(greater<Wide>(value, std::numeric_limits<T>::min()), std::numeric_limits<T>::max()));
}

/// numerator / denominator, rounded. The denominator is positive, and twice it fits `Integer`.
template <class Integer>
__host__ __device__ Integer divide_rounded(Integer numerator, std::type_identity_t<Integer> denominator,
                                           Rounding rounding) {
  const Integer quotient = numerator / denominator;
  if (rounding == Rounding::toward_zero) return quotient;
  const Integer remainder = numerator - quotient * denominator;
  const bool negative = std::is_signed_v<Integer> && numerator < Integer{1} && numerator != 0;
  const Integer twice = 2 * (negative ? Integer{0} - remainder : remainder);
  const bool tie_goes_up = rounding == Rounding::nearest_away || quotient % 2 != 0;
  if (twice < denominator || (twice == denominator && !tie_goes_up)) return quotient;
  return negative ? quotient - 1 : quotient + 1;
}

/// A double as a sample. It is the right sample for an exact result when the double is that result, or lies
/// on the same side as it of every rounding boundary.
template <class T>
__device__ T narrow(double value, Rounding rounding) {
  if constexpr (is_float<T>) {
    return isnan(value) ? canonical_nan<T>() : static_cast<T>(value);
  } else {
    if (isnan(value)) return 0;
    if (rounding == Rounding::nearest_away) value = round(value);
    return clamp_to<T>(rounding == Rounding::nearest_even ? __double2int_rn(value) : __double2int_rz(value));
  }
}

/// With one branch on the rounding, and not one for each value.
template <class T, int count>
__device__ void narrow_all(const double (&values)[count], Rounding rounding, T (&samples)[count]) {
  const auto each = [&](Rounding known) {
#pragma unroll
    for (int i = 0; i < count; ++i) samples[i] = narrow<T>(values[i], known);
  };
  rounding == Rounding::nearest_even || is_float<T> ? each(Rounding::nearest_even) : each(rounding);
}

template <class T>
__device__ bool same_bits(T a, T b) {
  return bits_of(a) == bits_of(b);
}

/// Returns a bit for each value that might be another sample if it grew or shrank by `share` of itself and
/// `reach`.
template <class T, int count>
__device__ unsigned narrow_checked(const double (&values)[count], double share, double reach,
                                   Rounding rounding, T (&samples)[count]) {
  const auto narrow_moved = [&](double sign, T(&moved_samples)[count]) {
    double moved[count];
#pragma unroll
    for (int i = 0; i < count; ++i) moved[i] = fma(values[i], 1 + sign * share, sign * reach);
    narrow_all(moved, rounding, moved_samples);
  };
  narrow_moved(-1, samples);
  if (share == 0 && reach == 0) return 0;
  T high[count];
  narrow_moved(1, high);
  unsigned doubts = 0;
#pragma unroll
  for (int i = 0; i < count; ++i) doubts |= same_bits(samples[i], high[i]) ? 0 : 1U << i;
  return doubts;
}

/// Of the two doubles around an exact value, the odd one. `near` is either, and `excess` has the sign of
/// exact - near. An odd double is no coarser type's rounding boundary, so it rounds as the exact value would.
__device__ inline double rounded_to_odd(double near, double excess) {
  const long long bits = __double_as_longlong(near);
  if (excess == 0 || bits % 2 != 0) return near;
  return __longlong_as_double((excess > 0) == (near > 0) ? bits + 1 : bits - 1);
}

/// What `sum` = a + b lost to rounding, exactly.
__device__ inline double lost_in_sum(double a, double b, double sum) {
  const double from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

/// A sum in double that adds up what its roundings lose. An error of 0 means that it is exact.
struct CheckedSum {
  double sum = 0, error = 0;

  /// Only an `s32`, or an intermediate, can make a product of more than 53 bits.
  template <bool product_may_round>
  __device__ void add_product(double a, double b) {
    const double product = a * b;
    const double next = sum + product;
    if (product_may_round) error += fabs(fma(a, b, -product));
    error += fabs(lost_in_sum(sum, product, next));
    sum = next;
  }
};

/// Divides by a constant without the cost of a division. After one Newton step the quotient is within an ULP,
/// and exact whenever a double can hold it, so ties stay ties.
class DoubleDivider {
 public:
  __host__ __device__ explicit DoubleDivider(double divisor) : divisor_(divisor), reciprocal_(1 / divisor) {}

  __device__ double operator()(double dividend) const {
    const double estimate = dividend * reciprocal_;
    return fma(fma(-estimate, divisor_, dividend), reciprocal_, estimate);
  }

  /// The quotient rounded to odd, which `narrow` takes whatever the dividend's width.
  [[nodiscard]] __device__ double to_odd(double dividend) const {
    const double quotient = (*this)(dividend);
    return rounded_to_odd(quotient, fma(-quotient, divisor_, dividend));
  }

  /// Likewise in place. A NaN or an infinity stays as it is.
  template <int count>
  __device__ void finite_to_odd(double (&values)[count]) const {
#pragma unroll
    for (double& value : values) value = isfinite(value) ? to_odd(value) : value;
  }

 private:
  double divisor_, reciprocal_;
};

}  // namespace pixelproof
