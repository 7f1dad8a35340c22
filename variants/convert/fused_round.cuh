#pragma once

#include <limits>

#include <pixelproof/convert.hpp>

#include "variants/common/groups.cuh"

namespace pixelproof {

inline bool rounds_in_one_fma(const ConvertProblem& problem) {
  return problem.in.type == Type::f32 && (problem.out.type == Type::u8 || problem.out.type == Type::u16) &&
         problem.divisor == 1 && problem.offset == 0 && problem.rounding == Rounding::nearest_even;
}

/// scale x in, rounded to nearest-even and clamped, for an unsigned `T`. From 2^23 to 2^24 an `f32` holds
/// only integers, so the FMA's one rounding is the one wanted, and the result is in the low bits. `fmaxf`
/// drops a NaN.
template <class T>
__device__ T fused_round(float in, float scale) {
  constexpr float bias = 0x1p23F;
  constexpr float top = bias + std::numeric_limits<T>::max();
  return static_cast<T>(__float_as_uint(fminf(fmaxf(fmaf(scale, in, bias), bias), top)));
}

template <class T, int count>
__device__ Group<T, count> fused_round(const Group<float, count>& samples, float scale) {
  Group<T, count> results;
#pragma unroll
  for (int i = 0; i < count; ++i) results.set(i, fused_round<T>(samples[i], scale));
  return results;
}

}  // namespace pixelproof
