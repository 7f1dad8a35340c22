// One doubtful output, redone from global memory: in pairs of doubles, or if need be exactly. A whole warp
// shares its window, since the launch may be waiting for this one output.
#pragma once

#include "variants/filter/any_column.cuh"
#include "variants/filter/carried.cuh"

namespace pixelproof {

/// A sum in double, and a second one of all that its roundings lose.
class CompensatedSum {
 public:
  __device__ void add_product(double a, double b) {
    const double product = a * b;
    const double dropped = fma(a, b, -product);
    add({product, dropped, fabs(dropped)});
  }

  __device__ void add_other_lanes() {
#pragma unroll 1
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const auto other = [&](double own) { return __shfl_xor_sync(all_lanes, own, distance); };
      add({other(parts_.high), other(parts_.low), other(parts_.low_sizes)});
    }
  }

  /// If it `may_round_to_odd`, a sum that is known to lie between two doubles becomes the odd one, with no
  /// error.
  [[nodiscard]] __device__ CheckedSum checked(bool may_round_to_odd) const {
    if (!isfinite(parts_.high)) return {parts_.high, 0};
    const double sum = parts_.high + parts_.low;
    const double rest = lost_in_sum(parts_.high, parts_.low, sum);
    const double error = parts_.low_sizes * 0x1p-35;  // No window makes 2^18 additions.
    if (may_round_to_odd && fabs(rest) > error) return {rounded_to_odd(sum, rest), 0};
    return {sum, fabs(rest) + error};
  }

 private:
  struct Parts {
    double high = 0, low = 0, low_sizes = 0;
  };

  __device__ void add(Parts more) {
    const double high = parts_.high + more.high;
    const double lost = lost_in_sum(parts_.high, more.high, high);
    parts_ = {high, (parts_.low + more.low) + lost, (parts_.low_sizes + more.low_sizes) + fabs(lost)};
  }

  Parts parts_;
};

/// Calls `visit(weight, sample)` for this lane's share of a window, but not for zeros.
template <class Inputs, int in_flight, class Weights, class Visit>
__device__ void for_each_own_tap(const FilterProblem& problem, const WindowedPlane& plane,
                                 const Weights& weights, Tile output, bool is_shared, Visit visit) {
  const Window window = plane.window;
  const int rank = is_shared ? lane_rank() : 0;
  const int across = is_shared ? lesser(window.width, warp_size) : 1;
  const int down = is_shared ? warp_size / across : 1;
  const Type type = problem.in.type;
  const BorderMode mode = problem.border.mode;
#pragma unroll 1
  for (int i = rank % across; i < window.width && rank < across * down; i += across) {
    const AnyColumn column(plane.in, problem.border, size_of(type),
                           output.x + (i - window.anchor_x) * plane.in.channels);
    const auto weight_of = weights.column(i);
#pragma unroll 1
    for (int first = rank / across; first < window.height; first += in_flight * down) {
      const std::byte* addresses[in_flight];
      double own_weights[in_flight];
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        const int j = lesser(first + k * down, window.height - 1);
        const int row = border_index(output.y - window.anchor_y + j, plane.in.height, mode);
        addresses[k] = column.top == nullptr || row == outside ? nullptr : column.top + row * plane.in.pitch;
        own_weights[k] = weight_of(j);
      }
      double samples[in_flight];
      on_type_among(Inputs{}, type, [&]<class T>(T) {
#pragma unroll
        for (int k = 0; k < in_flight; ++k)
          samples[k] = addresses[k] == nullptr ? from_bits<T>(column.constant)
                                               : load_global(reinterpret_cast<const T*>(addresses[k]));
      });
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        if (first + k * down < window.height && samples[k] != 0) visit(own_weights[k], samples[k]);
      }
    }
  }
}

/// A double that `narrow` makes the right sample: for this lane, or if it `is_shared`, for the whole warp.
/// `Inputs` are the types that may come, and `weights.column(i)(j)` is a weight.
template <class Inputs, class Weights>
__device__ double redo_window(const FilterProblem& problem, const WindowedPlane& plane,
                              const Weights& weights, Tile output, bool is_shared) {
  CompensatedSum sum;
  for_each_own_tap<Inputs, 4>(problem, plane, weights, output, is_shared,
                              [&](double weight, double value) { sum.add_product(weight, value); });
  if (is_shared) sum.add_other_lanes();
  const FilterEnd end(problem);
  const auto [low, high] = end.interval(sum.checked(problem.delta == 0 && __popc(problem.divisor) == 1));
  const bool is_sure = end.round_alike(low, high);
  if (is_shared ? __all_sync(all_lanes, is_sure) : is_sure) return low;
  ExactSum exact;
  for_each_own_tap<Inputs, 1>(problem, plane, weights, output, is_shared,
                              [&](double weight, double value) { exact.add_product(weight, value); });
  if (is_shared) exact.add_other_lanes();
  return end.exact_value(exact);
}

template <class Inputs>
__device__ __attribute__((noinline)) double redo_in_warp(const CarriedProblem& carried, const Tiling& tiling,
                                                         int64_t sample, int64_t y) {
  const WeightedPlane plane = carried.plane(tiling);
  return redo_window<Inputs>(carried.problem, plane, plane, {sample, y}, true);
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
