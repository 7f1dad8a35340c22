#pragma once

#include "variants/common/kernel.cuh"

namespace pixelproof {

/// Divides a sum of at most 255 x `divisor` by a multiply, for divisors below 2^16.
///
/// With m = ceil(2^k / d), floor(n m / 2^k) = floor(n / d) while n (m d - 2^k) < 2^k. Here n < 256 d and
/// m d - 2^k < d, so k = 24 serves up to d = 256, and k = 40 up to 2^16.
class ByteDivider {
 public:
  __host__ __device__ ByteDivider(unsigned divisor, Rounding rounding)
      : wide_(divisor > 256),
        // Only an even divisor has ties.
        ties_to_even_(rounding == Rounding::nearest_even && divisor % 2 == 0),
        bias_(rounding == Rounding::toward_zero ? 0 : divisor / 2),
        multiplier_(static_cast<unsigned>(ceil_div(uint64_t{1} << (wide_ ? 40 : 24), divisor))) {}

  /// The caller adds this to each sum, which is free where a sum has a starting value.
  [[nodiscard]] __host__ __device__ unsigned bias() const { return bias_; }
  /// The byte of each result of `divide` that holds the quotient.
  [[nodiscard]] __device__ unsigned quotient_byte() const { return wide_ ? 1 : 3; }

  template <int count>
  __device__ void divide(unsigned (&biased_sums)[count]) const {
    // A tie has rounded up. Where that gave an odd quotient, one less goes down again, and moves nothing
    // else.
    if (wide_) {
      if (ties_to_even_) {
#pragma unroll
        for (unsigned& sum : biased_sums) sum -= __umulhi(sum, multiplier_) >> 8 & 1;
      }
#pragma unroll
      for (unsigned& sum : biased_sums) sum = __umulhi(sum, multiplier_);
    } else {
      if (ties_to_even_) {
#pragma unroll
        for (unsigned& sum : biased_sums) sum -= sum * multiplier_ >> 24 & 1;
      }
#pragma unroll
      for (unsigned& sum : biased_sums) sum *= multiplier_;
    }
  }

  [[nodiscard]] __device__ unsigned quotient(unsigned sum) const {
    unsigned one[1] = {sum + bias_};
    divide(one);
    return one[0] >> 8 * quotient_byte() & 0xff;
  }

 private:
  bool wide_, ties_to_even_;
  unsigned bias_, multiplier_;
};

}  // namespace pixelproof
