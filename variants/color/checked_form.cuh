// A form in `f32`, with a bound on its error. Where that leaves doubt, one comparison of integers settles it,
// so ties cost no division and no second look at memory.
#pragma once

#include <cmath>

#include "variants/color/forms.cuh"
#include "variants/common/checked_bytes.cuh"

namespace pixelproof {

class CheckedForm {
 public:
  /// Its first input is at most `largest_first`, and the others `largest`.
  CheckedForm(const Form& form, Rounding rounding, int largest_first, int largest)
      : form_(form),
        offset_(static_cast<float>(offset_to_round(rounding))),
        bias_(rounding == Rounding::toward_zero ? 0 : (rounding == Rounding::nearest_away ? 2 : 1)),
        if_odd_(rounding == Rounding::nearest_even ? 1 : 0) {
    const auto divisor = static_cast<double>(form.divisor);
    double low = static_cast<double>(form.constant) / divisor + offset_;
    double high = low;
    constant_ = static_cast<float>(low) * sum_unit;
    // The constant and each weight are rounded, and each sum, which lies between `low` and `high`.
    double rounded = std::fabs(low);
    for (int input = 2; input >= 0; --input) {
      const double weight = static_cast<double>(form.weights[input]) / divisor;
      const double term = weight * (input == 0 ? largest_first : largest);
      weights_[input] = static_cast<float>(weight) * weight_lift;
      (term < 0 ? low : high) += term;
      if (term != 0) rounded += std::fabs(term) + std::fmax(-low, high);
    }
    doubtful_distance_ = doubtful_distance(1.01 * 0x1p-24 * rounded);
  }

  /// `input(i, which)` gives each of output i's three inputs. The results are not yet clamped.
  template <int count, class Input>
  __device__ void apply(Input input, int (&results)[count]) const {
    float sums[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      // The first input comes last, so that pixels with the same chroma share the rest.
      sums[i] = constant_;
#pragma unroll
      for (int which = 2; which >= 0; --which)
        sums[i] = fmaf(weights_[which], __uint_as_float(input(i, which)), sums[i]);
    }
    if (round_sums(sums, results) < doubtful_distance_) return;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      if (fabsf(fmaf(__int_as_float(results[i]), -weight_lift, sums[i])) >= doubtful_distance_)
        results[i] = settle(sums[i], input(i, 0), input(i, 1), input(i, 2));
    }
  }

 private:
  /// The nearest half, and the side of it that the result is on, give its quarters rounded to odd.
  [[nodiscard]] __device__ __attribute__((noinline)) int settle(float sum, unsigned x, unsigned y,
                                                                unsigned z) const {
    const int halves = __float2int_rn(fmaf(sum, 2 / sum_unit, -2 * offset_));
    const int64_t excess = 2 * form_.numerator(x, y, z) - halves * form_.divisor;
    const int quarters = 2 * halves + (excess > 0 ? 1 : 0) - (excess < 0 ? 1 : 0);
    return (quarters + bias_ + (quarters >> 2 & if_odd_)) >> 2;
  }

  Form form_;
  float weights_[3]{}, constant_ = 0, offset_, doubtful_distance_ = 0;
  int bias_, if_odd_;
};

}  // namespace pixelproof
