// The whole numbers of `integer-division`, with no division: `f32` finds the rounding boundary that is
// nearest to the quotient, and one exact product says which side of it that is on.
#include "variants/composite/four_samples.cuh"

namespace pixelproof::estimated_quotient_composite {
namespace {

template <class T>
class EstimatedQuotient {
 public:
  explicit EstimatedQuotient(const CompositeProblem& problem)
      : factors_(problem.mode),
        is_straight_(problem.alpha_in == Alpha::straight),
        divides_(problem.alpha_out == Alpha::straight),
        has_four_(problem.out.channels == 4),
        halves_(problem.rounding == Rounding::toward_zero ? 0 : 1),
        if_odd_(problem.rounding == Rounding::nearest_even ? 1 : 0) {}

  [[nodiscard]] __device__ Four<T> combine(const Four<T>& top, const Four<T>& bottom) const {
    const unsigned top_factor = factors_.top.at(unsigned{bottom[3]}, one);
    const unsigned bottom_factor = factors_.bottom.at(unsigned{top[3]}, one);
    const unsigned coverage =
        lesser(uint64_t{top_factor} * top[3] + uint64_t{bottom_factor} * bottom[3], one * one);
    const unsigned top_weight = top_factor * (is_straight_ ? top[3] : one);
    const unsigned bottom_weight = bottom_factor * (is_straight_ ? bottom[3] : one);
    const unsigned divisor = divides_ ? coverage : one * one;
    const float reciprocal = divisor == 0 ? 0 : __fdividef(1, static_cast<float>(divisor));
    const auto colour = [&](int c) {
      return divided(uint64_t{top_weight} * top[c] + uint64_t{bottom_weight} * bottom[c], divisor,
                     reciprocal);
    };
    Four<T> result;
    result.set(0, colour(0));
    if (has_four_) result.set(1, colour(1)), result.set(2, colour(2));
    result.set(3, over_one(coverage));
    return result;
  }

  [[nodiscard]] __device__ Four<T> blend(const Four<T>& top, const Four<T>& bottom,
                                         const Four<T>& masks) const {
    Four<T> result;
#pragma unroll
    for (int i = 0; i < 4; ++i)
      result.set(i, over_one(unsigned{top[i]} * masks[i] + bottom[i] * (one - masks[i])));
    return result;
  }

 private:
  static constexpr unsigned one = std::numeric_limits<T>::max();

  /// `one` is odd, so there are no ties.
  [[nodiscard]] __device__ T over_one(unsigned sum) const { return (sum + halves_ * (one / 2)) / one; }

  /// Capped at `one`, up to which the estimate errs by less than 2^-4. With a reciprocal of 0, it is 0.
  [[nodiscard]] __device__ T divided(uint64_t sum, unsigned divisor, float reciprocal) const {
    constexpr float to_whole = 0x1p23F;
    const float estimate = fminf(fmaf(static_cast<float>(sum), reciprocal, halves_ == 0 ? 0 : 0.5F), one);
    const unsigned level = __float_as_uint(estimate + to_whole) - __float_as_uint(to_whole);
    const uint64_t boundary = uint64_t{2 * level - halves_} * divisor + (level & if_odd_);
    return level - (level != 0 && 2 * sum < boundary ? 1 : 0);
  }

  Factors factors_;
  bool is_straight_, divides_, has_four_;
  unsigned halves_;  ///< From a level down to its boundary.
  unsigned if_odd_;
};

const Registration estimated_quotient(Variant<CompositeProblem>{
    .info = {.name = "estimated-quotient",
             .idea = "A pixel an access; an estimate in f32 and one exact product do the dividing.",
             .inputs = "u16",
             // The product corrects the reciprocal.
             .meant = {"inexact estimated_quotient.cu"}},
    .accepts = [](const CompositeProblem& problem) { return problem.out.type == Type::u16; },
    .run = run_by_fours<Types<Type::u16>, EstimatedQuotient>,
});

}  // namespace
}  // namespace pixelproof::estimated_quotient_composite
