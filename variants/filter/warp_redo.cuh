// One doubtful output, redone by a whole warp from global memory: in double, or if need be exactly.
#pragma once

#include "variants/filter/carried.cuh"

namespace pixelproof {

/// Calls `visit(weight, sample)` for this lane's share of a window.
template <class T, int in_flight, class Visit>
__device__ void for_each_own_tap(const BorderRule& border, const WeightedPlane& plane, int64_t sample,
                                 int64_t y, Visit visit) {
  const Window window = plane.window;
  const int64_t top = y - window.anchor_y;
  const int across = lesser(window.width, warp_size);
  const int down = warp_size / across;
  if (lane_rank() >= across * down) return;
#pragma unroll 1
  for (int i = lane_rank() % across; i < window.width; i += across) {
    const Column<T> column(plane.in, border, sample + (i - window.anchor_x) * plane.in.channels);
    int j = lane_rank() / across;
    // The block waits for this warp, so its loads go out together.
    if (in_flight > 1 && top >= 0 && top + window.height <= plane.in.height && !column.is_constant()) {
#pragma unroll 1
      for (; j + (in_flight - 1) * down < window.height; j += in_flight * down) {
        T samples[in_flight];
        double weights[in_flight];
#pragma unroll
        for (int k = 0; k < in_flight; ++k) samples[k] = column[static_cast<int>(top) + j + k * down];
#pragma unroll
        for (int k = 0; k < in_flight; ++k) weights[k] = plane.product(i, j + k * down);
#pragma unroll
        for (int k = 0; k < in_flight; ++k) visit(weights[k], samples[k]);
      }
    }
#pragma unroll 1
    for (; j < window.height; j += down)
      visit(plane.product(i, j), column[border_index(top + j, plane.in.height, border.mode)]);
  }
}

/// Gives every lane a double that `narrow` makes the right sample. `Inputs` are the types that may come.
template <class Inputs>
__device__ __attribute__((noinline)) double redo_in_warp(const CarriedProblem& carried, const Tiling& tiling,
                                                         int64_t sample, int64_t y) {
  const FilterProblem& problem = carried.problem;
  const WeightedPlane plane = carried.plane(tiling);
  const auto for_each_tap = [&](auto in_flight, auto visit) {
    on_type_among(Inputs{}, problem.in.type, [&]<class T>(T) {
      for_each_own_tap<T, in_flight.value>(problem.border, plane, sample, y, visit);
    });
  };
  double sum = 0;
  double magnitude = 0;
  for_each_tap(std::integral_constant<int, 7>{}, [&](double weight, double value) {
    sum = fma(weight, value, sum), magnitude = fma(fabs(weight), fabs(value), magnitude);
  });
#pragma unroll 1
  for (int distance = 1; distance < warp_size; distance *= 2) {
    sum += __shfl_xor_sync(all_lanes, sum, distance);
    magnitude += __shfl_xor_sync(all_lanes, magnitude, distance);
  }
  // A lane has at most this many taps, and five sums join the lanes.
  const double error =
      (ceil_div(plane.window.width, warp_size) * plane.window.height + 6) * 0x1p-53 * magnitude;
  const FilterEnd end(problem);
  const auto [low, high] = end.interval({sum, error});
  if (end.round_alike(low, high)) return low;
  ExactSum exact;
  for_each_tap(std::integral_constant<int, 1>{},
               [&](double weight, double value) { exact.add_product(weight, value); });
  exact.add_other_lanes();
  return end.exact_value(exact);
}

/// The whole warp calls `visit(lane, bit)` for each bit of each lane's `doubts`.
template <class Visit>
__device__ void for_each_doubt_in_warp(unsigned doubts, Visit visit) {
  while (const unsigned lanes = __ballot_sync(all_lanes, doubts != 0)) {
    const int lane = __ffs(static_cast<int>(lanes)) - 1;
    visit(lane, __ffs(static_cast<int>(__shfl_sync(all_lanes, doubts, lane))) - 1);
    if (lane == lane_rank()) doubts &= doubts - 1;
  }
}

}  // namespace pixelproof
