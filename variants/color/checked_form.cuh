// Forms in `f32`, with a bound on their error. Where that leaves doubt, one comparison of integers settles
// it, so ties cost no division and no second look at memory.
//
// No conversion instruction is needed either way, since the bits of a whole number below 2^24, read as a
// float, are that number x 2^-149. A level goes in, and comes out, as byte 2 of such a word:
//
//     input     | 0 | level |   0 0    |     the sum runs from 0 to 1, and its last FMA clamps it
//     result    | 0 | level | fraction |     a half and the error are added, so a fraction near 0 is in doubt
#pragma once

#include <cmath>

#include "variants/color/forms.cuh"

namespace pixelproof {

/// Byte `index` of a word, as an input.
__device__ inline float level_in(unsigned word, unsigned index) {
  return __uint_as_float(__byte_perm(word, 0, 0x4044 + 0x100 * index));
}

__device__ inline unsigned packed_levels(const unsigned* four) {
  return __byte_perm(__byte_perm(four[0], four[1], 0x62), __byte_perm(four[2], four[3], 0x62), 0x5410);
}

/// Interpolated chroma is given as a mean, and the colours that make a chroma as a sum.
class CheckedForms {
 public:
  CheckedForms(const std::array<Form, 3>& forms, const ColorProblem& problem)
      : if_odd_(problem.rounding == Rounding::nearest_even ? 1 : 0) {
    const bool truncates = problem.rounding == Rounding::toward_zero;
    const bool decodes = is_yuv(problem.in.format);
    const int parts = chroma_parts(problem);
    to_whole_ = static_cast<float>(decodes ? parts : 1) * 0x1p-16F;
    double most_error = 0;
    for (int index = 0; index < 3; ++index) {
      const double divisor = 255 * static_cast<double>(forms[index].divisor);
      // Truncating is rounding what is a half less, once boundaries are out of the question.
      double low = static_cast<double>(forms[index].constant) / divisor - (truncates ? 0.5 / 255 : 0);
      double high = low;
      constants_[index] = static_cast<float>(low);
      double error = std::fabs(constants_[index] - low);
      for (int input = 2; input >= 0; --input) {
        const int counted = (decodes ? input : index) == 0 ? 1 : parts;
        const double term = static_cast<double>(forms[index].weights[input]) / divisor * 255 * counted;
        if (term == 0) continue;
        // No level weighs more than 2.2, so this is below 2^127.
        const double weight = term / (255 * (decodes ? 1 : counted)) * 0x1p133;
        weights_[index][input] = static_cast<float>(weight);
        (term < 0 ? low : high) += term;
        // The weight is rounded, and the sum, by half an ULP. The last sum matters only below 1.
        error += std::fabs(term * (weights_[index][input] / weight - 1)) +
                 std::ldexp(0x1p-24, input == 0 ? -1 : std::ilogb(1.01 * std::fmax(-low, high)));
      }
      most_error = std::fmax(most_error, error);
      const auto& [weights, constant, over] = forms[index];
      floored_[index] = {
          {2 * weights[0], 2 * weights[1], 2 * weights[2]}, 2 * constant + (truncates ? 0 : over), 2 * over};
    }
    // In steps of the fraction. Making the result rounds by half a step more.
    const auto error = static_cast<unsigned>(std::ceil(255 * 0x1p16 * most_error + 0.51));
    start_ = std::bit_cast<float>(0x8000 + error);
    doubtful_ = 2 * error;
  }

  /// The first input comes last, so that pixels with the same chroma share the rest. In a decoding, it weighs
  /// the same in every colour, and the first and last colours each have one chroma.
  template <bool decodes>
  [[nodiscard]] __device__ unsigned estimate(int index, float3 in) const {
    float sum = constants_[index];
    if (!decodes || index != 0) sum = fmaf(weights_[index][2], in.z, sum);
    if (!decodes || index != 2) sum = fmaf(weights_[index][1], in.y, sum);
    sum = __saturatef(fmaf(weights_[decodes ? 0 : index][0], in.x, sum));
    return __float_as_uint(fmaf(sum, 255 * 0x1p-133F, start_));
  }

  template <int count>
  [[nodiscard]] __device__ bool any_in_doubt(const unsigned (&results)[count]) const {
    unsigned least = results[0];
#pragma unroll
    for (int i = 1; i < count; i += 2)
      least = __vimin3_u16x2(least, results[i], results[lesser(i + 1, count - 1)]);
    return (least & 0xffff) <= doubtful_;
  }

  /// In doubt, the answer is the estimate's level or one less, and the excess over that level is less than
  /// the divisor. An encoding's is below 2^27, so there 32 bits may wrap on the way.
  template <bool decodes>
  [[nodiscard]] __device__ unsigned exact(int index, float3 in) const {
    using Bits = std::conditional_t<decodes, uint64_t, unsigned>;
    const unsigned result = estimate<decodes>(index, in);
    if ((result & 0xffff) > doubtful_) return result;
    const unsigned level = result >> 16;
    const Form& form = floored_[index];
    const auto term = [&](int input, float whole) {
      return static_cast<Bits>(form.weights[input]) * __float_as_uint(whole);
    };
    Bits excess = static_cast<Bits>(form.constant) - static_cast<Bits>(form.divisor) * level -
                  (level & if_odd_) + term(0, in.x * 0x1p-16F);
    if (!decodes || index != 2) excess += term(1, in.y * to_whole_);
    if (!decodes || index != 0) excess += term(2, in.z * to_whole_);
    return result - (static_cast<std::make_signed_t<Bits>>(excess) < 0 ? 1 << 16 : 0);
  }

 private:
  float weights_[3][3]{}, constants_[3]{}, start_ = 0, to_whole_ = 0;
  unsigned doubtful_ = 0;  ///< The largest fraction that is in doubt.
  unsigned if_odd_;        ///< 1 if a tie goes down from an odd level.
  Form floored_[3]{};      ///< With the half added, if any, so that their floors are the results.
};

}  // namespace pixelproof
