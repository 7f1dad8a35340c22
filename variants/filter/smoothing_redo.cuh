// One doubtful byte under weights that are not negative, redone by a whole warp. The doubt came from weights
// of 24 bits, so plain doubles nearly always settle it.
#pragma once

#include "variants/filter/warp_redo.cuh"

namespace pixelproof {

/// Of a window that lies inside the plane, from `corner` on. A lane has whole columns.
__device__ inline double sum_over_warp(const WeightedPlane& plane, const uint8_t* corner) {
  constexpr int in_flight = 16;
  const Window window = plane.window;
  double sum = 0;
#pragma unroll 1
  for (int i = lane_rank(); i < window.width; i += warp_size) {
    const auto weight_of = plane.column(i);
#pragma unroll 1
    for (int first = 0; first < window.height; first += in_flight) {
      double weights[in_flight];
      uint8_t samples[in_flight];
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        const int j = lesser(first + k, window.height - 1);
        weights[k] = weight_of(j),
        samples[k] = load_global(corner + j * plane.in.pitch + i * plane.in.channels);
      }
#pragma unroll
      for (int k = 0; k < in_flight; ++k)
        sum = first + k < window.height ? fma(weights[k], static_cast<double>(samples[k]), sum) : sum;
    }
  }
  return sum_among(all_lanes, sum);
}

/// The result is below 2^8, and the problem has no delta.
__device__ inline uint8_t redo_smoothing(const FilterProblem& problem, const WeightedPlane& plane,
                                         Tile output) {
  const Window window = plane.window;
  const Tile corner{output.x - window.anchor_x * plane.in.channels, output.y - window.anchor_y};
  if (corner.x >= 0 && corner.x + (window.width - 1) * plane.in.channels < plane.in.row_samples() &&
      corner.y >= 0 && corner.y + window.height <= plane.in.height) {
    constexpr double reach = 0x1p-34;  // Under 2^10 roundings follow one another, and each loses under 2^-45.
    const double sum = sum_over_warp(plane, plane.in.row<uint8_t>(corner.y) + corner.x);
    const double value = problem.divisor == 1 ? sum : sum / problem.divisor;
    const auto low = narrow<uint8_t>(value - reach, problem.rounding);
    if (low == narrow<uint8_t>(value + reach, problem.rounding)) return low;
  }
  return narrow<uint8_t>(redo_window<Types<Type::u8>>(problem, plane, plane, output, true), problem.rounding);
}

}  // namespace pixelproof
