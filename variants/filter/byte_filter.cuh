// The frame of the fast filters from bytes to bytes. The host makes a plan from each image's weights, and a
// block stages a tile and hands it to an `Arithmetic`. Channels are not told apart: the weights are spread
// out, with zeros between.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "variants/filter/byte_tile.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof {

constexpr int widest_taps = 17;  ///< In samples.
constexpr int tallest_taps = 17;
constexpr int tallest_byte_tile = 64;
constexpr int byte_tile_threads = byte_tile_warps * warp_size;

/// A row of weights, with the other channels' zeros in it, is this many samples long.
inline int spread_width(const FilterProblem& problem) {
  return (problem.window.common.window.width - 1) * problem.in.plane_channels() + 1;
}

/// Every plan starts with this.
struct alignas(uint4) PlanShape {
  Window window;
  int channels;
  int lead;  ///< How many samples before its output a staged row starts.

  PlanShape(const FilterProblem& problem, const Weights& weights)
      : window(weights.window), channels(problem.in.plane_channels()), lead(window.anchor_x * channels) {}

  /// Where a column of weights lies, from the staged column of its output.
  [[nodiscard]] __host__ __device__ int sample_of(int column) const {
    return lead + (column - window.anchor_x) * channels;
  }
};

template <class Plan>
struct PlannedProblem {
  Batch in, out;
  Varying<Plan> plans;
  BorderRule border;
};

/// The block calls `Arithmetic::compute(plan, tile)` for each tile.
template <class Arithmetic>
__global__ void PIXELPROOF_BOUNDS(byte_tile_threads, Arithmetic::blocks_wanted)
    filter_byte_tiles(const __grid_constant__ PlannedProblem<typename Arithmetic::Plan> problem,
                      Tiling tiling) {
  using Plan = Arithmetic::Plan;
  __shared__ uint4 plan_copy[sizeof(Plan) / sizeof(uint4)];
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  const Plan& given = problem.plans.varies ? problem.plans.each[in.image] : problem.plans.common;
  for (unsigned i = threadIdx.x; i < sizeof(Plan) / sizeof(uint4); i += byte_tile_threads)
    plan_copy[i] = reinterpret_cast<const uint4*>(&given)[i];
  const PlanShape shape = given.shape;
  const Plan& plan = *reinterpret_cast<const Plan*>(plan_copy);
  tiling.for_each(out.row_samples(), out.height, [&](Tile place) {
    Arithmetic::compute(plan, ByteTile(in, out, problem.border, shape.window, shape.lead, tiling, place));
  });
}

/// `make_plan(problem, weights)` gives an optional plan.
template <class MakePlan>
bool all_have_plans(const FilterProblem& problem, MakePlan make_plan) {
  return problem.in.type == Type::u8 && problem.out.type == Type::u8 && problem.on_host != nullptr &&
         spread_width(problem) <= widest_taps && problem.window.common.window.height <= tallest_taps &&
         std::ranges::all_of(problem.host_weights(),
                             [&](const Weights& weights) { return make_plan(problem, weights).has_value(); });
}

/// `spare_vectors` of dynamic shared memory follow the tile's rows, for the arithmetic's own use.
template <class Arithmetic, class MakePlan>
void run_byte_tiles(const FilterProblem& problem, Context& context, MakePlan make_plan,
                    int spare_vectors = 0) {
  using Plan = Arithmetic::Plan;
  std::vector<Plan> plans;
  for (const Weights& weights : problem.host_weights()) plans.push_back(*make_plan(problem, weights));
  const bool varies = problem.window.varies;
  const PlannedProblem<Plan> planned{problem.in,
                                     problem.out,
                                     {plans.front(), varies, varies ? context.upload<Plan>(plans) : nullptr},
                                     problem.border};

  const bool small = problem.out.pixels * problem.out.channels <
                     int64_t{context.multiprocessors()} * 4 * tallest_byte_tile * byte_tile_width;
  const Tiling tiling = Tiling::of_samples(problem.out, byte_tile_width, small ? 16 : tallest_byte_tile);
  const std::size_t vectors =
      staged_row_vectors * (tiling.height() + problem.window.common.window.height - 1) + spare_vectors;
  launch(context, {tiling.blocks(), byte_tile_threads, vectors * sizeof(uint4)},
         filter_byte_tiles<Arithmetic>, planned, tiling);
}

/// For a thread that computes 16 samples of rows y and y + 1: calls `add(sums, inputs, j)` for each row j of
/// the weights.
template <class Sums, class Read, class Add>
__device__ void sum_two_rows(int y, int height, Sums& upper, Sums& lower, Read read, Add add) {
  add(upper, read(y), 0);
#pragma unroll 1
  for (int j = 1; j < height; ++j) {
    const auto inputs = read(y + j);
    add(upper, inputs, j);
    add(lower, inputs, j - 1);
  }
  add(lower, read(y + height), height - 1);
}

/// An arithmetic whose warps take two rows at a time.
template <class RowPair>
struct InRowPairs {
  using Plan = RowPair::Plan;
  static constexpr int blocks_wanted = 4;

  __device__ static void compute(const Plan& plan, const ByteTile& tile) {
    for (int y = 2 * warp_rank(); y < tile.rows(); y += 2 * byte_tile_warps) RowPair::compute(plan, tile, y);
  }
};

}  // namespace pixelproof
