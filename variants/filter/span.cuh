// One error bound for many sums in double, from the range of their terms.
#pragma once

#include <pixelproof/filter.hpp>

#include "variants/common/kernel.cuh"

namespace pixelproof {

/// Numbers that are below 2^high in size, and multiples of 2^low.
struct Span {
  int high = -300, low = 300;

  [[nodiscard]] __device__ Span with(Span other) const {
    return {greater(high, other.high), lesser(low, other.low)};
  }
  [[nodiscard]] __device__ Span over_warp() const {
    return {greatest_among(all_lanes, high), least_among(all_lanes, low)};
  }
};

__device__ inline Span span_of(float value) {
  const unsigned bits = __float_as_uint(value) & 0x7fffffff;
  const auto exponent = static_cast<int>(bits >> 23);
  return bits == 0 ? Span{} : Span{exponent - 126, exponent - 151 + __ffs(static_cast<int>(bits | 1U << 23))};
}

/// A cheaper and wider span, for many samples. It leaves out those that are not finite: their sums are not
/// finite either, and so need no bound.
class Magnitudes {
 public:
  __device__ void add(float value) {
    const unsigned twice = __float_as_uint(value) * 2;
    largest_ = greater(largest_, twice + (1 << 24)), smallest_ = lesser(smallest_, twice - 1);
  }
  [[nodiscard]] __device__ Span span() const {
    return {static_cast<int>(largest_ >> 24) - 127, static_cast<int>(smallest_ >> 24) - 150};
  }

  /// The warp's span in two halves of a word. Of several such words, the greatest halves make their span.
  [[nodiscard]] __device__ unsigned exponents_over_warp() const {
    return (greatest_among(all_lanes, largest_) >> 24 << 16) | ~least_among(all_lanes, smallest_) >> 24;
  }
  /// By how many bits that span is wider than one sample's.
  __device__ static int binades_of(unsigned halves) {
    return static_cast<int>((halves >> 16) + (halves & 0xffff)) - 256;
  }

 private:
  unsigned largest_ = 0;     ///< With one added to its exponent, so that the highest wraps around.
  unsigned smallest_ = ~0U;  ///< Less one, so that zeros do not count.
};

/// The most that a sum of products and the delta can err: 0 if nothing rounds. `products` holds the sum of
/// their sizes. Every partial sum is below 2^high, so each rounding loses at most 2^(high - 54). The room to
/// spare covers the division and the ends of the interval.
__device__ inline double error_bound(const FilterProblem& problem, int roundings, Span products) {
  Span shift = span_of(problem.delta);
  shift.high += 32 - __clz(problem.divisor);
  const int high = greater(products.high, shift.high) + 1;
  if (high - lesser(products.low, shift.low) <= 53) return 0;
  return (roundings + 8) * __longlong_as_double(static_cast<long long>(1023 + high - 53) << 52);
}

__device__ inline double error_bound(const FilterProblem& problem, int taps, Span samples, Span weights) {
  return error_bound(problem, taps,
                     {samples.high + weights.high + 32 - __clz(taps), samples.low + weights.low});
}

}  // namespace pixelproof
