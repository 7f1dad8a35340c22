// Conversions from a float that round just once in `f32` arithmetic.
#pragma once

#include <pixelproof/convert.hpp>

#include "variants/common/groups.cuh"
#include "variants/common/rounding.cuh"

namespace pixelproof {

using FusedOutputs = Types<Type::u8, Type::u16, Type::f32, Type::f16>;

inline bool rounds_in_one_fma(const ConvertProblem& problem) {
  if (!is_floating(problem.in.type) || problem.divisor != 1 || problem.offset != 0) return false;
  if (is_floating(problem.out.type)) return problem.scale == 1;
  return (problem.out.type == Type::u8 || problem.out.type == Type::u16) &&
         problem.rounding == Rounding::nearest_even;
}

/// For an unsigned `T`: scale x in, rounded to nearest-even and clamped. From 2^23 to 2^24 an `f32` holds
/// only integers, so the FMA's one rounding is the one wanted, and the result is in the low bits. `fmaxf`
/// drops a NaN.
///
/// For a float, the scale is 1. Adding 0 makes a zero positive.
template <class T>
__device__ T fused_round(float in, float scale) {
  if constexpr (is_float<T>) {
    return isnan(in) ? canonical_nan<T>() : static_cast<T>(in + 0.0F);
  } else {
    constexpr float bias = 0x1p23F;
    constexpr float top = bias + std::numeric_limits<T>::max();
    return static_cast<T>(__float_as_uint(fminf(fmaxf(fmaf(scale, in, bias), bias), top)));
  }
}

template <class Out, class In, int count>
__device__ Group<Out, count> fused_round(const Group<In, count>& samples, float scale) {
  Group<Out, count> results;
#pragma unroll
  for (int i = 0; i < count; ++i) results.set(i, fused_round<Out>(samples[i], scale));
  return results;
}

/// Samples to an access: a vector of the wider type.
template <class In, class Out>
constexpr int fused_group = vector_bytes / greater(sizeof(In), sizeof(Out));

template <class Visit>
void with_fused_types(const ConvertProblem& problem, Visit visit) {
  with_type_among(FloatTypes{}, problem.in.type, [&](auto in) {
    with_type_among(FusedOutputs{}, problem.out.type, [&](auto out) { visit(in, out); });
  });
}

}  // namespace pixelproof
