#pragma once

#include "variants/common/rounding.cuh"

namespace pixelproof {

/// A fixed-point accumulator wide enough to add, with no rounding at all, up to 2^30 multiples of 2^-480 that
/// are below 2^384: any product of three `f32`.
class ExactSum {
 public:
  __device__ void add(double term) {
    if (!isfinite(term)) {
      non_finite_ += term;
      return;
    }
    if (term == 0) return;
    const auto bits = static_cast<uint64_t>(__double_as_longlong(term));
    uint64_t mantissa = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
    int position = static_cast<int>(bits >> 52 & 0x7ff) - 1075 - lowest_exponent;
    if (position < 0) {
      mantissa >>= -position;  // Only zeros are dropped.
      position = 0;
    }
    const int64_t sign = term < 0 ? -1 : 1;
    const uint64_t above = mantissa >> (32 - position % 32);
    digits_[position / 32] += sign * static_cast<unsigned>(mantissa << position % 32);
    digits_[position / 32 + 1] += sign * static_cast<unsigned>(above);
    digits_[position / 32 + 2] += sign * static_cast<unsigned>(above >> 32);
  }

  /// A product can need more than 53 bits; the FMA recovers what the multiply dropped.
  __device__ void add_product(double a, double b) {
    const double product = a * b;
    add(product);
    if (isfinite(product)) add(fma(a, b, -product));
  }

  /// Gives each lane the sum of the whole warp's.
  __device__ void add_other_lanes() {
#pragma unroll 1
    for (int distance = 1; distance < warp_size; distance *= 2) {
      non_finite_ += __shfl_xor_sync(all_lanes, non_finite_, distance);
#pragma unroll 1
      for (int64_t& digit : digits_) digit += __shfl_xor_sync(all_lanes, digit, distance);
    }
  }

  /// sum / divisor, rounded to odd, which `narrow` rounds as if it were exact. Leaves the sum unusable.
  __device__ double quotient(unsigned divisor) {
    if (non_finite_ != 0) return non_finite_;
    const bool negative = carry(1) < 0;
    if (negative) carry(-1);
    int next = digit_count - 1;
    while (next >= 0 && digits_[next] == 0) --next;
    if (next < 0) return 0;

    // Long division, until the quotient has more than 64 bits.
    uint64_t high = 0;
    unsigned low = 0;
    uint64_t remainder = 0;
    for (; high >> 32 == 0; --next) {
      remainder = remainder << 32 | (next >= 0 ? digits_[next] : 0);
      high = high << 32 | low;
      low = static_cast<unsigned>(remainder / divisor);
      remainder %= divisor;
    }
    const int spare = __clzll(static_cast<long long>(high));
    const uint64_t shifted_low = uint64_t{low} << spare;
    const uint64_t top = high << spare | shifted_low >> 32;
    bool lost = remainder != 0 || static_cast<unsigned>(shifted_low) != 0 || (top & 0x7ff) != 0;
    for (int digit = 0; digit <= next; ++digit) lost = lost || digits_[digit] != 0;
    const double magnitude = ldexp(static_cast<double>(top >> 11 | (lost ? 1 : 0)),
                                   32 * (next + 2) + lowest_exponent - spare + 11);
    return negative ? -magnitude : magnitude;
  }

 private:
  static constexpr int lowest_exponent = -480;
  static constexpr int digit_count = 28;

  /// Multiplies by `sign` and brings every digit into 0 .. 2^32 - 1. Returns the carry out: -1 for a negative
  /// sum.
  __device__ int64_t carry(int sign) {
    int64_t carried = 0;
#pragma unroll 1
    for (int64_t& digit : digits_) {
      carried += sign * digit;
      digit = carried & 0xffffffff;
      carried >>= 32;
    }
    return carried;
  }

  int64_t digits_[digit_count] = {};  ///< Base 2^32, with the carries put off until the end.
  double non_finite_ = 0;
};

}  // namespace pixelproof
