// What the filter variants share.
#pragma once

#include <pixelproof/filter.hpp>

#include "variants/common/exact_sum.cuh"
#include "variants/common/window.cuh"

namespace pixelproof {

/// The plane that a block works on, with its image's weights.
struct WeightedPlane : WindowedPlane {
  /// The whole block must construct it together.
  __device__ WeightedPlane(const FilterProblem& problem, const Tiling& tiling)
      : WeightedPlane(problem, tiling, nullptr) {
    valid = checked_by_block(problem);
  }

  /// Leaves weights on the device unchecked. Any `values` stand in for the problem's.
  __device__ WeightedPlane(const FilterProblem& problem, const Tiling& tiling, const float* values)
      : WindowedPlane(problem, tiling),
        values_(values != nullptr ? values : problem.window.of(in.image).values),
        flip_(problem.flip),
        separable_(problem.separable) {}

  /// Whether the window and the weights are valid. The whole block must ask together.
  [[nodiscard]] __device__ bool checked_by_block(const FilterProblem& problem) const {
    if (problem.on_host != nullptr || !valid) return valid;
    bool finite = values_ != nullptr;
    for (int i = thread_rank(); i < problem.count_of(window) && finite; i += static_cast<int>(blockDim.x))
      finite = isfinite(values_[i]);
    if (!finite) raise_flag(problem.flag, flag_bad_parameter);
    return __syncthreads_and(finite) != 0;
  }

  /// Of weights that are not separable.
  [[nodiscard]] __device__ float weight(int i, int j) const {
    return among(area(), values_, j * window.width + i);
  }
  /// Of those that are.
  [[nodiscard]] __device__ float weight_x(int i) const { return among(window.width, values_, i); }
  [[nodiscard]] __device__ float weight_y(int j) const {
    return among(window.height, values_ + window.width, j);
  }
  /// Of either kind.
  [[nodiscard]] __device__ double product(int i, int j) const {
    return separable_ ? double{weight_x(i)} * weight_y(j) : weight(i, j);
  }
  /// Likewise, as a function of j.
  [[nodiscard]] __device__ auto column(int i) const {
    const int step = (separable_ ? 1 : window.width) * (flip_ ? -1 : 1);
    const float* first =
        separable_ ? &among(window.height, values_ + window.width, 0) : &among(area(), values_, i);
    return [=, factor = separable_ ? double{weight_x(i)} : 1](int j) { return factor * first[j * step]; };
  }

 private:
  [[nodiscard]] __device__ const float& among(int count, const float* values, int index) const {
    return values[flip_ ? count - 1 - index : index];
  }

  const float* values_;
  bool flip_, separable_;
};

/// From a window's sum to its sample. The output's type is a run-time value: this is outside the inner loops.
class FilterEnd {
 public:
  __host__ __device__ explicit FilterEnd(const FilterProblem& problem)
      : type_(problem.out.type),
        rounding_(problem.rounding),
        divisor_(problem.divisor),
        delta_(problem.delta),
        divide_(problem.divisor) {}

  /// The least and the greatest that the result can be.
  [[nodiscard]] __device__ double2 interval(CheckedSum checked) const {
    const double shift = fma(delta_, static_cast<double>(divisor_), 0.0);
    const double total = checked.sum + shift;
    if (!isfinite(total)) return {total, total};
    const double error = checked.error + fabs(fma(delta_, static_cast<double>(divisor_), -shift)) +
                         fabs(lost_in_sum(checked.sum, shift, total));
    const double quotient = divide_.to_odd(total);
    // Doubled, for the roundings of the error's own sum; and the quotient is within an ULP.
    const double reach = error == 0 ? 0 : 2 * divide_(error) + fabs(quotient) * 0x1p-50;
    return {quotient - reach, quotient + reach};
  }

  /// Stores the sample, and says whether every sum within the error would give it.
  __device__ bool store_if_sure(CheckedSum checked, const Plane& out, int64_t sample, int64_t y) const {
    const auto [low, high] = interval(checked);
    return store(low, high, out, sample, y);
  }

  /// Of finite sums that include the delta. Returns a bit for each sample that `reach` leaves in doubt.
  template <class T, int count>
  __device__ unsigned narrow_sums(double (&sums)[count], double reach, T (&samples)[count]) const {
    if (divisor_ != 1) {
#pragma unroll
      for (double& sum : sums) sum = divide_.to_odd(sum);
    }
    return narrow_checked(sums, 0, reach, rounding_, samples);
  }

  /// The result, rounded to odd.
  __device__ double exact_value(ExactSum& sum) const {
    sum.add_product(delta_, divisor_);
    return sum.quotient(divisor_);
  }

  __device__ void store_exact(ExactSum& sum, const Plane& out, int64_t sample, int64_t y) const {
    const double value = exact_value(sum);
    store(value, value, out, sample, y);
  }

  [[nodiscard]] __device__ bool round_alike(double low, double high) const {
    bool same = false;
    on_type(type_,
            [&]<class T>(T) { same = same_bits(narrow<T>(low, rounding_), narrow<T>(high, rounding_)); });
    return same;
  }

  /// Stores `low`, and says whether `high` gives the same sample.
  __device__ bool store(double low, double high, const Plane& out, int64_t sample, int64_t y) const {
    bool same = false;
    on_type(type_, [&]<class T>(T) {
      const T value = narrow<T>(low, rounding_);
      out.row<T>(y)[sample] = value;
      same = same_bits(value, narrow<T>(high, rounding_));
    });
    return same;
  }

 private:
  Type type_;
  Rounding rounding_;
  int divisor_;
  double delta_;
  DoubleDivider divide_;
};

/// The plain way to one exact output.
template <class T>
__device__ void store_exact_window(const FilterProblem& problem, const WeightedPlane& plane, int64_t sample,
                                   int64_t y) {
  ExactSum sum;
  plane.for_each_tap<T>(problem.border, sample, y,
                        [&](T value, int i, int j) { sum.add_product(plane.product(i, j), value); });
  FilterEnd(problem).store_exact(sum, plane.out, sample, y);
}

}  // namespace pixelproof
