// The warp-wide product of byte matrices. Lane 4 g + t holds:
//   of the 16 x 32 left, columns 4 t .. 4 t + 3 of rows g and g + 8, then the same 16 columns further on;
//   of the 32 x 8 right, rows 4 t .. 4 t + 3 of column g, then the same 16 rows further down;
//   of the 16 x 8 sums, columns 2 t and 2 t + 1 of row g, then of row g + 8.
#pragma once

#include "runtime/intrinsics.cuh"

namespace pixelproof {

/// Loads samples from shared memory. Lane l gives the 16 bytes of row l % 16 that start at column 16 (l /
/// 16).
__device__ inline uint4 load_matrix(const uint4* row) {
  uint4 samples{};
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(samples.x), "=r"(samples.y), "=r"(samples.z), "=r"(samples.w)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row))));
  return samples;
}

#if __CUDA_ARCH__ >= 800
/// sums + unsigned samples x signed weights.
__device__ inline int4 multiply_matrices(uint4 samples, uint2 weights, int4 sums) {
  int4 result;
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, "
      "%11, %12, %13};"
      : "=r"(result.x), "=r"(result.y), "=r"(result.z), "=r"(result.w)
      : "r"(samples.x), "r"(samples.y), "r"(samples.z), "r"(samples.w), "r"(weights.x), "r"(weights.y),
        "r"(sums.x), "r"(sums.y), "r"(sums.z), "r"(sums.w));
  return result;
}

/// sums + left x right, both unsigned.
__device__ inline int4 multiply_unsigned(uint4 left, uint2 right, int4 sums) {
  int4 result;
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, "
      "%11, %12, %13};"
      : "=r"(result.x), "=r"(result.y), "=r"(result.z), "=r"(result.w)
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y), "r"(sums.x),
        "r"(sums.y), "r"(sums.z), "r"(sums.w));
  return result;
}

/// sums + signed weights x unsigned samples.
__device__ inline int4 multiply_weights_first(uint4 weights, uint2 samples, int4 sums) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, "
      "%1, %2, %3};"
      : "+r"(sums.x), "+r"(sums.y), "+r"(sums.z), "+r"(sums.w)
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(samples.x), "r"(samples.y));
  return sums;
}
#else
/// Turing multiplies 8 x 16 by 16 x 8, with the same places in the lanes. So four products make one.
template <bool left_is_signed, bool right_is_signed>
__device__ int4 multiply_in_quarters(uint4 left, uint2 right, int4 sums) {
  const auto add = [](int& first, int& second, unsigned rows, unsigned columns) {
    static constexpr char types[] = {left_is_signed ? 's' : 'u',  '8', '.',
                                     right_is_signed ? 's' : 'u', '8', 0};
    asm("mma.sync.aligned.m8n8k16.row.col.s32.%4.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+r"(first), "+r"(second)
        : "r"(rows), "r"(columns), "C"(types));
  };
  add(sums.x, sums.y, left.x, right.x), add(sums.z, sums.w, left.y, right.x);
  add(sums.x, sums.y, left.z, right.y), add(sums.z, sums.w, left.w, right.y);
  return sums;
}

__device__ inline int4 multiply_matrices(uint4 samples, uint2 weights, int4 sums) {
  return multiply_in_quarters<false, true>(samples, weights, sums);
}
__device__ inline int4 multiply_unsigned(uint4 left, uint2 right, int4 sums) {
  return multiply_in_quarters<false, false>(left, right, sums);
}
__device__ inline int4 multiply_weights_first(uint4 weights, uint2 samples, int4 sums) {
  return multiply_in_quarters<true, false>(weights, samples, sums);
}
#endif

}  // namespace pixelproof
