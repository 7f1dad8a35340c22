// Compositing of RGBA bytes with no integer division.
#pragma once

#include "variants/common/byte_divider.cuh"
#include "variants/common/vectors.cuh"
#include "variants/composite/layers.cuh"

namespace pixelproof {

/// Four channels of `u8`, with no mask.
inline bool has_byte_pixels(const CompositeProblem& problem) {
  return problem.out.type == Type::u8 && problem.out.channels == 4 && !problem.masked;
}

template <Alpha alpha_in, Alpha alpha_out>
class PackedPixels {
 public:
  __host__ __device__ explicit PackedPixels(const CompositeParameters& parameters)
      : factors_(parameters.mode),
        fraction_start_(fraction_start(parameters.rounding)),
        by_one_(one, parameters.rounding),
        by_one_squared_(one * one, parameters.rounding) {}

  /// Two pixels of grey and alpha.
  [[nodiscard]] __device__ unsigned of_pairs(unsigned top, unsigned bottom) const {
    const auto pixel = [&](unsigned bytes) {
      return operator()<true>(__byte_perm(top, 0, bytes), __byte_perm(bottom, 0, bytes));
    };
    return __byte_perm(pixel(0x1000), pixel(0x3222), 0x7430);
  }

  /// If it `is_grey`, the middle bytes mean nothing.
  template <bool is_grey = false>
  __device__ unsigned operator()(unsigned top, unsigned bottom) const {
    const unsigned top_alpha = top >> 24;
    const unsigned bottom_alpha = bottom >> 24;
    const unsigned top_factor = factors_.top.at(bottom_alpha, one);
    const unsigned bottom_factor = factors_.bottom.at(top_alpha, one);
    const unsigned coverage = lesser(top_factor * top_alpha + bottom_factor * bottom_alpha, one * one);
    const auto weighted = [&](int channel, unsigned top_weight, unsigned bottom_weight) {
      const unsigned weights = top_weight + (bottom_weight << 16);
      const unsigned pairs = __byte_perm(top, bottom, channel < 2 ? 0x5140 : 0x62);
      return channel == 1 ? __dp2a_hi(weights, pairs, 0U) : __dp2a_lo(weights, pairs, 0U);
    };
    // 255 is odd and small, so there are no ties, and the quotient is the product's top byte.
    const auto over_one = [&](unsigned sum) { return (sum + by_one_.bias()) * ceil_div(1U << 24, one); };

    if constexpr (alpha_in == Alpha::premultiplied && alpha_out == Alpha::premultiplied) {
      const auto colour = [&](int channel) {
        return over_one(lesser(weighted(channel, top_factor, bottom_factor), one * one));
      };
      if (is_grey) return __byte_perm(colour(0), over_one(coverage), 0x7003);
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
      if (is_grey) return __byte_perm(colour(0), over_one(coverage), 0x7000);
      return __byte_perm(__byte_perm(colour(0), colour(1), 0x40),
                         __byte_perm(colour(2), over_one(coverage), 0x70), 0x5410);
    }
  }

 private:
  static constexpr unsigned one = 255;
  static constexpr float to_steps = 48;

  /// The last addition of `divide` rounds to nearest-even. One step more breaks its ties upward.
  __host__ __device__ static float fraction_start(Rounding rounding) {
    if (rounding == Rounding::nearest_even) return to_steps;
    return to_steps + 0x1p-18F - (rounding == Rounding::toward_zero ? 0.5F : 0);
  }

  /// An estimate of the quotient leaves an exact remainder, and so the fraction to within 2^-22. Adding 48
  /// rounds that to steps of 2^-18: a tie becomes exact, and anything else stays two steps from one, since
  /// the divisor is below 2^16. The result is in the low byte.
  [[nodiscard]] __device__ unsigned divide(unsigned sum, unsigned divisor) const {
    constexpr float to_integer =
        0x1.8p23F - to_steps;  // Adding it rounds, and leaves the integer in the low bits.
    const auto dividend = static_cast<float>(sum);
    const float reciprocal = __fdividef(1, static_cast<float>(divisor));
    const float estimate = fmaf(dividend, reciprocal, to_integer);
    const float remainder = fmaf(to_integer - estimate, static_cast<float>(divisor), dividend);
    return __float_as_uint(estimate + fmaf(remainder, reciprocal, fraction_start_));
  }

  Factors factors_;
  float fraction_start_;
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
