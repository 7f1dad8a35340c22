// Means from the tensor cores' sums of bytes, which come times `band_weight`.
//
// Half the area is added, so a tie rounds up. For nearest-even, where that gave an odd quotient, a sum of one
// less goes down again, and moves nothing else.
#pragma once

#include <bit>

#include <pixelproof/blur.hpp>

#include "runtime/intrinsics.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

/// The same byte, taken as signed, is its own negative. So one band adds rows and takes them away.
constexpr unsigned band_weight = 0x80;

/// Only an even area has ties.
__device__ inline bool has_ties_to_even(int area, Rounding rounding) {
  return rounding == Rounding::nearest_even && area % 2 == 0;
}
__device__ inline int half_of(int area, Rounding rounding) {
  return rounding == Rounding::toward_zero ? 0 : area / 2;
}

/// Up to this area, a weighted sum of bytes is below 2^24.
constexpr int largest_small_area = 512;
constexpr int largest_band_area = 13'000;

/// An integer below 2^24 is the bits of a float that counts it in steps of 2^-149, and so is its quotient.
/// The reciprocal is too large by under 1.25 x 2^-22, which moves a mean by under 1 / 13,000.
template <bool large>
class BandByteDivider {
 public:
  using Bits = uint8_t;
  static constexpr bool is_large = large;

  __device__ BandByteDivider(const BlurProblem& problem, int area)
      : ties_to_even_(has_ties_to_even(area, problem.rounding)),
        bias_(half_of(area, problem.rounding) * band_weight),
        reciprocal_((1 + 0x1p-22F) / static_cast<float>(area * unit)) {}

  /// Sums start at this.
  [[nodiscard]] __device__ unsigned bias() const { return bias_; }
  __device__ static unsigned sign_bits() { return 0; }

  /// Calls `visit` with a copy whose mode the compiler knows.
  template <class Visit>
  __device__ void with_known_mode(Visit visit) const {
    const auto as = [&](bool ties_to_even) {
      BandByteDivider known = *this;
      known.ties_to_even_ = ties_to_even;
      visit(known);
    };
    ties_to_even_ ? as(true) : as(false);
  }

  /// A word of means.
  __device__ unsigned operator()(uint4 sums) const {
    return pack_saturated(quotient(sums.x), quotient(sums.y), quotient(sums.z), quotient(sums.w));
  }

 private:
  static constexpr unsigned unit = large ? 1 : band_weight;

  [[nodiscard]] __device__ int quotient(unsigned weighted) const {
    const unsigned sum = weighted / (band_weight / unit);
    const auto divided = [&](unsigned bits) {
      return __float_as_int(__fmul_rz(__uint_as_float(bits), reciprocal_));
    };
    return ties_to_even_ ? divided(sum - (divided(sum) & 1) * unit) : divided(sum);
  }

  bool ties_to_even_;
  unsigned bias_;
  float reciprocal_;
};

/// For 16-bit samples, whose low and high bytes were summed apart. The area d is below 2^14, so a sum is
/// below 2^31. With 2^s >= d, m = ceil(2^(31 + s) / d) then errs by less than 1 / d.
class BandShortDivider {
 public:
  using Bits = std::uint16_t;
  static constexpr bool is_large = false;

  __device__ BandShortDivider(const BlurProblem& problem, int area)
      : is_signed_(problem.in.type == Type::s16),
        ties_to_even_(has_ties_to_even(area, problem.rounding)),
        area_(area),
        half_(half_of(area, problem.rounding)),
        shift_(std::bit_width<unsigned>(area - 1)),
        multiplier_(static_cast<unsigned>(ceil_div(uint64_t{1} << (31 + shift_), area))) {}

  __device__ static unsigned bias() { return 0; }
  /// The caller flips these bits in each word of samples, which makes them unsigned.
  [[nodiscard]] __device__ unsigned sign_bits() const { return is_signed_ ? 0x80008000 : 0; }

  template <class Visit>
  __device__ void with_known_mode(Visit visit) const {
    const auto as = [&](bool is_signed, bool ties_to_even) {
      BandShortDivider known = *this;
      known.is_signed_ = is_signed, known.ties_to_even_ = ties_to_even;
      visit(known);
    };
    if (is_signed_) return ties_to_even_ ? as(true, true) : as(true, false);
    ties_to_even_ ? as(false, true) : as(false, false);
  }

  __device__ unsigned operator()(uint4 sums) const {
    return __byte_perm(quotient(sums.x, sums.y), quotient(sums.z, sums.w), 0x5410);
  }

 private:
  /// Every rounding is symmetric about 0.
  [[nodiscard]] __device__ int quotient(unsigned low, unsigned high) const {
    const int twice = static_cast<int>(low / (band_weight / 2) + high * (512 / band_weight)) -
                      (is_signed_ ? area_ << 16 : 0);
    const int sign = is_signed_ ? twice >> 31 | 1 : 1;
    const unsigned biased = twice * sign + 2 * half_;
    unsigned size = __umulhi(biased, multiplier_) >> shift_;
    if (ties_to_even_) size = __umulhi(biased - 2 * (size & 1), multiplier_) >> shift_;
    return static_cast<int>(size) * sign;
  }

  bool is_signed_, ties_to_even_;
  int area_, half_, shift_;
  unsigned multiplier_;
};

}  // namespace pixelproof
