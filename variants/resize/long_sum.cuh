#pragma once

#include "variants/common/rounding.cuh"

namespace pixelproof {

/// A sum in two doubles, which adds up what the lower one loses. An error of 0 means that it is exact, as it
/// is while its terms span about 100 bits.
struct LongSum {
  __device__ void add(double term) {
    const double next = high + term;
    add_low(lost_in_sum(high, term, next));
    high = next;
  }

  __device__ void add_product(double a, double b) {
    const double product = a * b;
    add(product);
    add_low(fma(a, b, -product));
  }

  __device__ void add_product(const LongSum& a, double b) {
    add_product(a.high, b), add_product(a.low, b);
    error += a.error * fabs(b);
  }

  /// The whole warp calls it, and lane 0 ends with the sum of all.
  __device__ void add_over_warp() {
#pragma unroll 1
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      const LongSum other{__shfl_xor_sync(all_lanes, high, distance),
                          __shfl_xor_sync(all_lanes, low, distance),
                          __shfl_xor_sync(all_lanes, error, distance)};
      add(other.high), add_low(other.low);
      error += other.error;
    }
  }

  [[nodiscard]] __device__ double rounded() const { return high + low; }

  double high = 0, low = 0, error = 0;

 private:
  __device__ void add_low(double term) {
    const double next = low + term;
    error += fabs(lost_in_sum(low, term, next));
    low = next;
  }
};

/// Every boundary between two samples has under 40 bits. So of a value within 2^-44 of `estimate`, it is
/// enough to know on which side of this number it lies.
__host__ __device__ inline double nearest_of_40_bits(double estimate) {
  constexpr int64_t dropped = 1 << 13;
  return __builtin_bit_cast(double, (__builtin_bit_cast(int64_t, estimate) + dropped / 2) & -dropped);
}

}  // namespace pixelproof
