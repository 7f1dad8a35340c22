// Compositing of RGBA bytes with no integer division.
#pragma once

#include "variants/common/byte_divider.cuh"
#include "variants/common/vectors.cuh"
#include "variants/composite/layers.cuh"

namespace pixelproof {

template <Alpha alpha_in, Alpha alpha_out>
class PackedPixels {
 public:
  __host__ __device__ explicit PackedPixels(const CompositeParameters& parameters)
      : factors_(parameters.mode),
        rounding_(parameters.rounding),
        by_one_(one, rounding_),
        by_one_squared_(one * one, rounding_) {}

  __device__ unsigned operator()(unsigned top, unsigned bottom) const {
    const unsigned top_alpha = top >> 24;
    const unsigned bottom_alpha = bottom >> 24;
    const unsigned top_factor = factors_.top.at(bottom_alpha, one);
    const unsigned bottom_factor = factors_.bottom.at(top_alpha, one);
    const unsigned coverage = lesser(top_factor * top_alpha + bottom_factor * bottom_alpha, one * one);
    const auto weighted = [&](int channel, unsigned top_weight, unsigned bottom_weight) {
      return top_weight * __byte_perm(top, 0, 0x4440 + channel) +
             bottom_weight * __byte_perm(bottom, 0, 0x4440 + channel);
    };
    // 255 is odd and small, so there are no ties, and the quotient is the product's top byte.
    const auto over_one = [&](unsigned sum) { return (sum + by_one_.bias()) * ceil_div(1U << 24, one); };

    if constexpr (alpha_in == Alpha::premultiplied && alpha_out == Alpha::premultiplied) {
      const auto colour = [&](int channel) {
        return over_one(lesser(weighted(channel, top_factor, bottom_factor), one * one));
      };
      return gather_bytes(colour(0), colour(1), colour(2), over_one(coverage), 3);
    } else {
      const unsigned top_weight = top_factor * (alpha_in == Alpha::straight ? top_alpha : one);
      const unsigned bottom_weight = bottom_factor * (alpha_in == Alpha::straight ? bottom_alpha : one);
      const unsigned divisor = alpha_out == Alpha::straight ? coverage : one * one;
      const auto colour = [&](int channel) {
        const unsigned sum = lesser(weighted(channel, top_weight, bottom_weight), one * divisor);
        return alpha_out == Alpha::straight ? divide(sum, greater(divisor, 1))
                                            : by_one_squared_.quotient(sum);
      };
      return __byte_perm(__byte_perm(colour(0), colour(1), 0x40),
                         __byte_perm(colour(2), over_one(coverage), 0x70), 0x5410);
    }
  }

 private:
  static constexpr unsigned one = 255;

  /// A float estimate, made low on purpose, is the quotient or one less; the integer remainder says which.
  /// The result is in the low byte.
  [[nodiscard]] __device__ unsigned divide(unsigned sum, unsigned divisor) const {
    constexpr float to_integer = 0x1.8p23F;  // Adding it rounds, and leaves the integer in the low bits.
    constexpr unsigned its_bits = 0x4b400000;
    const bool truncates = rounding_ == Rounding::toward_zero;
    const float estimate =
        fmaf(static_cast<float>(sum), __fdividef(1, static_cast<float>(divisor)), truncates ? -1 : -0.5F);
    const unsigned low = __float_as_uint(estimate + to_integer);
    const unsigned threshold =
        truncates ? 2 * divisor - 1 : divisor - (rounding_ == Rounding::nearest_away ? 1 : 0);
    const unsigned odd = low & (rounding_ == Rounding::nearest_even ? 1 : 0);
    // threshold - 2 x remainder - odd, arranged so that the parts which the channels share are computed once.
    const unsigned room = (threshold - its_bits * 2 * divisor) + low * (2 * divisor) - (2 * sum + odd);
    return low + (room >> 31);
  }

  Factors factors_;
  Rounding rounding_;
  ByteDivider by_one_, by_one_squared_;
};

template <class Visit>
auto with_alphas(const CompositeParameters& parameters, Visit visit) {
  constexpr Alpha straight = Alpha::straight;
  constexpr Alpha premultiplied = Alpha::premultiplied;
  if (parameters.alpha_in == straight) {
    return parameters.alpha_out == straight ? visit(PackedPixels<straight, straight>(parameters))
                                            : visit(PackedPixels<straight, premultiplied>(parameters));
  }
  return parameters.alpha_out == straight ? visit(PackedPixels<premultiplied, straight>(parameters))
                                          : visit(PackedPixels<premultiplied, premultiplied>(parameters));
}

/// A byte in the top of the result.
__device__ inline unsigned blend_bytes(unsigned top, unsigned bottom, unsigned mask, unsigned bias) {
  return (top * mask + bottom * (255 - mask) + bias) * ceil_div(1U << 24, 255);
}

inline __host__ __device__ unsigned blend_bias(Rounding rounding) {
  return ByteDivider(255, rounding).bias();
}

}  // namespace pixelproof
