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

/// A mean of integers, from a `DoubleDivider`. One below 2^31 that is no tie or integer misses one by at
/// least 2^-17, far more than the double's error.
__device__ inline int rounded_mean(double mean, Rounding rounding) {
  if (rounding == Rounding::nearest_even) return __double2int_rn(mean);
  return __double2int_rz(rounding == Rounding::nearest_away ? mean + copysign(0.5, mean) : mean);
}

inline bool has_integer_samples(const BlurProblem& problem) { return !is_floating(problem.in.type); }

}  // namespace pixelproof
