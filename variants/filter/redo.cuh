// Outputs that a fast sum leaves in doubt are redone from the staged tile: in double, or if need be exactly.
// Where they are many, the whole tile is.
#pragma once

#include <cmath>

#include <cub/warp/warp_reduce.cuh>

#include "variants/filter/byte_filter.cuh"
#include "variants/filter/ring_sums.cuh"

namespace pixelproof {

/// What to add before rounding to nearest. Truncating is rounding what is a half less, once boundaries are
/// out of the question.
inline double rounding_offset(const FilterProblem& problem) {
  return problem.delta - (problem.rounding == Rounding::toward_zero ? 0.5 : 0);
}

/// For a sum over bytes, in the weights' order. Each FMA errs by 2^-24 of its result, which lies between the
/// sums so far of the negative and the positive terms.
struct SumBounds {
  double positive = 0, negative = 0;
  double partial_sums = 0;  ///< The total of the bounds on each FMA's result.

  explicit SumBounds(const Weights& weights) {
    for (const double weight : std::span(weights.values, weights.window.width * weights.window.height)) {
      (weight > 0 ? positive : negative) += 255 * std::fabs(weight);
      if (weight != 0) partial_sums += std::max(positive, negative);
    }
  }
};

struct RedoPlan {
  float weights[tallest_taps * widest_taps]{};
  int row_multiplier;  ///< A tap times this, over 2^16, is its row: it errs by under 289 / 2^16 < 1 / 17.
  double error = 0;    ///< Of their sum in double, in any order.
  double shift;        ///< The delta, times the divisor.
  double reach;        ///< The error of a result whose sum starts there.
  FilterEnd end;

  RedoPlan(const FilterProblem& problem, const Weights& given)
      : row_multiplier(ceil_div(1 << 16, given.window.width)),
        shift(double{problem.delta} * problem.divisor),
        end(problem) {
    const int taps = given.window.width * given.window.height;
    std::copy_n(given.values, taps, weights);
    double finest = HUGE_VAL;
    for (const float weight : std::span(given.values, taps)) {
      error += 255 * std::fabs(static_cast<double>(weight));
      if (weight != 0) finest = std::min(finest, std::ldexp(1.0, std::ilogb(weight) - 23));
    }
    // Multiples of the finest ULP add exactly.
    const double largest = error + std::fabs(shift);
    const bool is_exact = largest < finest * 0x1p53 && std::fmod(shift, finest) == 0 &&
                          std::fma(double{problem.delta}, problem.divisor, -shift) == 0;
    reach = is_exact ? 0 : largest * (taps + 4) * 0x1p-52 / problem.divisor;
    error = error < finest * 0x1p53 ? 0 : error * taps * 0x1p-53;
  }
};

/// One output: by the whole warp together, or by this lane alone.
__device__ __attribute__((noinline)) inline void redo(const PlanShape& shape, const RedoPlan& plan, int x,
                                                      int y, Plane out, Tile origin, bool together) {
  const int width = shape.window.width;
  const int taps = width * shape.window.height;
  const auto term = [&](int tap) {
    const int j = tap * plan.row_multiplier >> 16;
    return static_cast<double>(plan.weights[tap]) *
           reinterpret_cast<const uint8_t*>(ByteTile::row(y + j))[x + shape.sample_of(tap - j * width)];
  };
  double sum = 0;
  for (int tap = together ? lane_rank() : 0; tap < taps; tap += together ? warp_size : 1) sum += term(tap);
  using Reduce = cub::WarpReduce<double>;
  Reduce::TempStorage unused;
  if (together) sum = Reduce(unused).Sum(sum);
  if ((together && lane_rank() != 0) ||
      plan.end.store_if_sure({sum, plan.error}, out, origin.x + x, origin.y + y))
    return;
  ExactSum exact;
  for (int tap = 0; tap < taps; ++tap) exact.add(term(tap));
  plan.end.store_exact(exact, out, origin.x + x, origin.y + y);
}

/// The whole block sums every output in doubles. A thread has eight of one column at a time.
__device__ __attribute__((noinline)) inline void redo_tile(const PlanShape& shape, const RedoPlan& plan,
                                                           Plane out, Tile origin, int outputs, int rows) {
  // A byte in a double's low word is that byte x 2^-1074, which needs no conversion.
  constexpr double weight_scale = 0x1p800;
  constexpr double sum_scale = 0x1p274;
  constexpr int row_bytes = staged_row_vectors * vector_bytes;
  const Window window = shape.window;
#pragma unroll 1
  for (int item = thread_rank(); item / byte_tile_width * ring_length < rows; item += byte_tile_threads) {
    const int x = item % byte_tile_width;
    const int y = item / byte_tile_width * ring_length;
    if (x >= outputs) continue;
    double values[ring_length] = {};
#pragma unroll 1
    for (int i = 0; i < window.width; ++i) {
      const uint8_t* next = reinterpret_cast<const uint8_t*>(ByteTile::row(y)) + x + shape.sample_of(i);
      add_along([&](int j) { return plan.weights[j * window.width + i] * weight_scale; }, window.height,
                values, [] {},
                [&](int /*k*/) { return __hiloint2double(0, *std::exchange(next, next + row_bytes)); });
    }
#pragma unroll
    for (double& value : values) value = fma(value, sum_scale, plan.shift);
    uint8_t results[ring_length];
    unsigned doubts = plan.end.narrow_sums(values, plan.reach, results);
    uint8_t* to = out.row<uint8_t>(origin.y + y) + origin.x + x;
#pragma unroll
    for (int k = 0; k < ring_length; ++k, to += out.pitch) {
      if (y + k < rows) *to = results[k];
    }
#pragma unroll 1
    for (doubts &= (1U << lesser(rows - y, ring_length)) - 1; doubts != 0; doubts &= doubts - 1)
      redo(shape, plan, x, y + __ffs(static_cast<int>(doubts)) - 1, out, origin, false);
  }
}

/// For an arithmetic whose `compute` says whether it settled its part of the tile.
template <class Arithmetic>
struct WithTileRedo : Arithmetic {
  __device__ static void compute(const Arithmetic::Plan& plan, const ByteTile& tile) {
    if (__syncthreads_and(Arithmetic::compute(plan, tile)) == 0)
      redo_tile(plan.shape, plan.redo, tile.out(), tile.origin(), tile.outputs(), tile.rows());
  }
};

/// The warp mends what it has stored. `place_of(bit)` is the x and y of each bit of a lane's `doubts`. If it
/// `may_give_up`, it returns false once `redo_tile` would be faster.
template <bool may_give_up = true, class PlaceOf>
__device__ bool redo_doubts(const PlanShape& shape, const RedoPlan& plan, const ByteTile& tile,
                            unsigned doubts, PlaceOf place_of) {
  constexpr int alone_cost = 4;  // Against 1 for a window that the warp shares.
  int budget = 2 * alone_cost;
  // Sharing one window pays only if it has a tap for every lane.
  const int few_lanes = shape.window.width * shape.window.height >= warp_size ? 4 : 0;
  while (const unsigned lanes = __ballot_sync(all_lanes, doubts != 0)) {
    __syncwarp();  // Orders the earlier stores before the bytes that mend them.
    const bool together = __popc(lanes) <= few_lanes;
    const int source = together ? __ffs(static_cast<int>(lanes)) - 1 : lane_rank();
    const int2 own = place_of(__ffs(static_cast<int>(doubts)) - 1);
    const int2 place{__shfl_sync(all_lanes, own.x, source), __shfl_sync(all_lanes, own.y, source)};
    const bool has_one = (together || doubts != 0) && place.x < tile.outputs() && place.y < tile.rows();
    if constexpr (may_give_up) {
      const int busy = __popc(__ballot_sync(all_lanes, has_one));
      if (busy > 0) budget -= together ? 1 : alone_cost;
      if (budget < 0 || (!together && busy > warp_size / 2)) return false;
    }
    if (has_one) redo(shape, plan, place.x, place.y, tile.out(), tile.origin(), together);
    if (source == lane_rank()) doubts &= doubts - 1;
  }
  return true;
}

}  // namespace pixelproof
