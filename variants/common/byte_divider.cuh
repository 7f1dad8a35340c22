#pragma once

#include <array>

#include "variants/common/vectors.cuh"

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
        multiplier_(wide_ ? static_cast<unsigned>(ceil_div(uint64_t{1} << 40, divisor))
                          : ceil_div(1U << 24, divisor)) {}

  /// The caller adds this to each sum, which is free where a sum has a starting value.
  [[nodiscard]] __host__ __device__ unsigned bias() const { return bias_; }

  /// Calls `visit` with a copy whose mode the compiler knows, so that what it does has no branch to divide.
  template <class Visit>
  __device__ auto with_known_mode(Visit visit) const {
    const auto as = [&](bool wide, bool ties_to_even) {
      ByteDivider known = *this;
      known.wide_ = wide, known.ties_to_even_ = ties_to_even;
      return visit(known);
    };
    if (wide_) return ties_to_even_ ? as(true, true) : as(true, false);
    return ties_to_even_ ? as(false, true) : as(false, false);
  }

  /// The quotients, four to a word, with one branch for them all.
  template <int count>
  [[nodiscard]] __device__ std::array<unsigned, count / 4> words(const unsigned (&biased_sums)[count]) const {
    return with_known_mode([&](const ByteDivider& known) {
      const auto one = [&](int i) { return known.product(biased_sums[i]); };
      std::array<unsigned, count / 4> four{};
#pragma unroll
      for (int i = 0; i < count; i += 4)
        four[i / 4] = gather_bytes(one(i), one(i + 1), one(i + 2), one(i + 3), known.wide_ ? 1 : 3);
      return four;
    });
  }

  [[nodiscard]] __device__ uint4 bytes(const unsigned (&biased_sums)[vector_bytes]) const {
    const auto four = words(biased_sums);
    return {four[0], four[1], four[2], four[3]};
  }

  [[nodiscard]] __device__ unsigned quotient(unsigned sum) const {
    return product(sum + bias_) >> (wide_ ? 8 : 24);
  }

 private:
  /// The quotient is its byte 1 if it is wide, and otherwise its byte 3. A tie has rounded up. Where that
  /// gave an odd quotient, a sum of one less goes down again, and moves nothing else.
  [[nodiscard]] __device__ unsigned product(unsigned biased_sum) const {
    if (wide_) {
      const unsigned high = __umulhi(biased_sum, multiplier_);
      return ties_to_even_ ? __umulhi(biased_sum - (high >> 8 & 1), multiplier_) : high;
    }
    const unsigned low = biased_sum * multiplier_;
    return ties_to_even_ ? low - lesser(low & 1U << 24, multiplier_) : low;
  }

  bool wide_, ties_to_even_;
  unsigned bias_, multiplier_;
};

}  // namespace pixelproof
