// Each of `lanes` gets the result over all of them. For 32-bit integers from sm_80 on, that is one
// instruction.
#pragma once

#include <cuda_runtime.h>

namespace pixelproof {

template <class T, class Join>
__device__ T joined_by_shuffles(unsigned lanes, T own, Join join) {
  if (lanes == ~0U) {
    for (int distance = 1; distance < 32; distance *= 2)
      own = join(own, __shfl_xor_sync(lanes, own, distance));
    return own;
  }
  T all = __shfl_sync(lanes, own, __ffs(static_cast<int>(lanes)) - 1);
  for (unsigned rest = lanes & (lanes - 1); rest != 0; rest &= rest - 1)
    all = join(all, __shfl_sync(lanes, own, __ffs(static_cast<int>(rest)) - 1));
  return all;
}

template <class T>
__device__ T sum_among(unsigned lanes, T own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(lanes, own);
#else
  return joined_by_shuffles(lanes, own, [](T a, T b) { return a + b; });
#endif
}

__device__ inline double sum_among(unsigned lanes, double own) {
  return joined_by_shuffles(lanes, own, [](double a, double b) { return a + b; });
}

template <class T>
__device__ T least_among(unsigned lanes, T own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(lanes, own);
#else
  return joined_by_shuffles(lanes, own, [](T a, T b) { return a < b ? a : b; });
#endif
}

template <class T>
__device__ T greatest_among(unsigned lanes, T own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(lanes, own);
#else
  return joined_by_shuffles(lanes, own, [](T a, T b) { return a > b ? a : b; });
#endif
}

}  // namespace pixelproof
