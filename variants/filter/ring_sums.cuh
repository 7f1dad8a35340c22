// Eight neighbouring sums along a line. They share its samples, so most taps cost one FMA each.
#pragma once

#include "variants/common/kernel.cuh"

namespace pixelproof {

constexpr int ring_length = 8;

/// sums[k] += weight_of(j) x sample(k + j), for each of the taps. It calls `weight_of` once for each tap, and
/// `take(k % 8)` once for each sample k, in order; and before those from 8 m on, `prepare()`.
template <class WeightOf, class Prepare, class Take>
__device__ void add_along(WeightOf weight_of, int taps, double (&sums)[ring_length], Prepare prepare,
                          Take take) {
  double ring[ring_length];
  prepare();
#pragma unroll
  for (int k = 0; k < ring_length - 1; ++k) ring[k] = take(k);
#pragma unroll 1
  for (int first = 0; first < taps; first += ring_length) {
#pragma unroll
    for (int j = 0; j < ring_length; ++j) {
      if (j == taps - first) break;
      if (j == 1) prepare();
      ring[(j + ring_length - 1) % ring_length] = take((j + ring_length - 1) % ring_length);
      const double weight = weight_of(first + j);
#pragma unroll
      for (int k = 0; k < ring_length; ++k) sums[k] = fma(weight, ring[(j + k) % ring_length], sums[k]);
    }
  }
}

}  // namespace pixelproof
