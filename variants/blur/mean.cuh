#pragma once

#include <pixelproof/blur.hpp>

#include "variants/common/exact_sum.cuh"
#include "variants/common/window.cuh"

namespace pixelproof {

/// The plain way to an exact mean: a sum that cannot overflow or round, and one division.
template <class T>
class Mean {
 public:
  __device__ void add(int64_t value) { sum_ += value; }
  __device__ T finish(int area, Rounding rounding) {
    return static_cast<T>(divide_rounded(sum_, area, rounding));
  }

 private:
  int64_t sum_ = 0;
};

template <class T>
  requires is_float<T>
class Mean<T> {
 public:
  __device__ void add(float value) { sum_.add(value); }
  __device__ T finish(int area, Rounding rounding) { return narrow<T>(sum_.quotient(area), rounding); }

 private:
  ExactSum sum_;
};

template <class T>
__device__ T window_mean(const BlurProblem& problem, const WindowedPlane& plane, int64_t sample, int64_t y) {
  Mean<T> mean;
  plane.for_each_tap<T>(problem.border, sample, y, [&](T value, int /*i*/, int /*j*/) { mean.add(value); });
  return mean.finish(plane.area(), problem.rounding);
}

/// Means of integers. One below 2^31 that is no tie or integer misses one by at least 2^-17.
class IntegerDivider {
 public:
  __device__ IntegerDivider(int area, Rounding rounding)
      : exactly_(area),
        generous_((1 + 0x1p-50) / area),
        // Only an even area has ties.
        rounding_(rounding == Rounding::nearest_even && area % 2 != 0 ? Rounding::nearest_away : rounding) {}

  /// `sum(i)` gives a double. There is one branch for them all.
  template <class Sum, int count>
  __device__ void operator()(Sum sum, int (&means)[count]) const {
    const auto each = [&](auto mean_of) {
#pragma unroll
      for (int i = 0; i < count; ++i) means[i] = mean_of(sum(i));
    };
    if (rounding_ == Rounding::nearest_away) {
      each([&](double total) { return __double2loint(fma(total, generous_, 0x1.8p52)); });
    } else if (rounding_ == Rounding::toward_zero) {
      each([&](double total) { return __double2int_rz(total * generous_); });
    } else {
      each([&](double total) { return __double2int_rn(exactly_(total)); });
    }
  }

 private:
  DoubleDivider exactly_;
  double generous_;  ///< It takes a mean past a tie or an integer that it was on, and by under 2^-18.
  Rounding rounding_;
};

inline bool has_integer_samples(const BlurProblem& problem) { return !is_floating(problem.in.type); }

}  // namespace pixelproof
