#pragma once

#include <limits>

#include "variants/common/kernel.cuh"

namespace pixelproof {

/// scale x in, rounded to nearest-even and clamped, for an unsigned `T`. From 2^23 to 2^24 an `f32` holds
/// only integers, so the FMA's one rounding is the one wanted, and the result is in the low bits. `fmaxf`
/// drops a NaN.
template <class T>
__device__ T fused_round(float in, float scale) {
  constexpr float bias = 0x1p23F;
  constexpr float top = bias + std::numeric_limits<T>::max();
  return static_cast<T>(__float_as_uint(fminf(fmaxf(fmaf(scale, in, bias), bias), top)));
}

}  // namespace pixelproof
