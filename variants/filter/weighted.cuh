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
      : WindowedPlane(problem, tiling), values_(problem.window.of(in.image).values), flip_(problem.flip) {
    if (problem.on_host != nullptr || !valid) return;
    bool finite = values_ != nullptr;
    for (int i = thread_rank(); i < area() && finite; i += static_cast<int>(blockDim.x))
      finite = isfinite(values_[i]);
    valid = __syncthreads_and(finite) != 0;
    if (!finite) raise_flag(problem.flag, flag_bad_parameter);
  }

  [[nodiscard]] __device__ float weight(int i, int j) const {
    const int index = j * window.width + i;
    return values_[flip_ ? area() - 1 - index : index];
  }

 private:
  const float* values_;
  bool flip_;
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

  /// Stores the sample, and says whether every sum within the error would give it.
  __device__ bool store_if_sure(CheckedSum checked, const Plane& out, int64_t sample, int64_t y) const {
    const double shift = fma(delta_, static_cast<double>(divisor_), 0.0);
    const double total = checked.sum + shift;
    if (!isfinite(total)) return store(total, total, out, sample, y);
    const double error = checked.error + fabs(fma(delta_, static_cast<double>(divisor_), -shift)) +
                         fabs(lost_in_sum(checked.sum, shift, total));
    const double quotient = divide_.to_odd(total);
    // Doubled, for the roundings of the error's own sum; and the quotient is within an ULP.
    const double reach = error == 0 ? 0 : 2 * divide_(error) + fabs(quotient) * 0x1p-50;
    return store(quotient - reach, quotient + reach, out, sample, y);
  }

  __device__ void store_exact(ExactSum& sum, const Plane& out, int64_t sample, int64_t y) const {
    sum.add_product(delta_, divisor_);
    const double value = sum.quotient(divisor_);
    store(value, value, out, sample, y);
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
                        [&](T value, int i, int j) { sum.add_product(plane.weight(i, j), value); });
  FilterEnd(problem).store_exact(sum, plane.out, sample, y);
}

}  // namespace pixelproof
