// scale x in / divisor + offset, as a double that `narrow` rounds as if it were exact.
#pragma once

#include <pixelproof/convert.hpp>

#include "variants/common/exact_sum.cuh"

namespace pixelproof {

/// The plain way.
__device__ __attribute__((noinline)) inline double affine_by_wide_sum(double in, float scale, int divisor,
                                                                      float offset) {
  ExactSum sum;
  sum.add_product(scale, in);
  sum.add_product(offset, divisor);
  return sum.quotient(divisor);
}

/// The fast way, for everything that a double or two can hold.
class Affine {
 public:
  __host__ __device__ Affine(const ConvertParameters& parameters, Type in)
      : parameters_(parameters),
        divide_(parameters.divisor),
        // A product of up to 48 bits, over a divisor of 16, misses any boundary that it is not on by many
        // ULP.
        plain_(parameters.offset == 0 && parameters.divisor < 1 << 16 &&
               (in != Type::s32 || parameters.scale == 1)),
        is_finite_(in != Type::f32 && in != Type::f16) {}

  template <int count>
  __device__ void apply(double (&values)[count]) const {
    if (!plain_ && parameters_.divisor == 1) {
#pragma unroll
      for (double& value : values) value = undivided(value);
      return;
    }
    if (!plain_) {
#pragma unroll
      for (double& value : values) value = with_offset(value, parameters_, divide_);
      return;
    }
#pragma unroll
    for (double& value : values)
      value = fma(static_cast<double>(parameters_.scale), value, 0.0);  // The sum makes a zero positive.
    if (parameters_.divisor == 1) return;
    if (is_finite_) {
#pragma unroll
      for (double& value : values) value = divide_(value);
      return;
    }
#pragma unroll
    for (double& value : values) value = isfinite(value) ? divide_(value) : value;
  }

 private:
  /// Rounded to odd. The upper one is taken when they are equal, since its zero is positive.
  [[nodiscard]] __device__ double undivided(double in) const {
    const double offset = parameters_.offset + 0.0;
    const double lower = __fma_rd(parameters_.scale, in, offset);
    return (__double2loint(lower) & 1) != 0 ? lower : __fma_ru(parameters_.scale, in, offset);
  }

  __device__ __attribute__((noinline)) static double with_offset(double in, ConvertParameters parameters,
                                                                 DoubleDivider divide) {
    const auto [scale, divisor, offset, rounding] = parameters;
    const double product = scale * in;
    const double shift = fma(static_cast<double>(offset), static_cast<double>(divisor), 0.0);
    const double sum = product + shift;
    if (!isfinite(sum)) return sum;
    if (fma(static_cast<double>(scale), in, -product) == 0 &&
        fma(static_cast<double>(offset), static_cast<double>(divisor), -shift) == 0 &&
        lost_in_sum(product, shift, sum) == 0)
      return divide.to_odd(sum);
    return affine_by_wide_sum(in, scale, divisor, offset);
  }

  ConvertParameters parameters_;
  DoubleDivider divide_;
  bool plain_, is_finite_;
};

}  // namespace pixelproof
