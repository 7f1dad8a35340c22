// The frame of the fast filters from bytes to bytes.
//
// A block stages a tile in shared memory, shifted so that each window starts at its output's own column. A thread then
// computes 16 neighbouring samples of two rows. Channels are not told apart: the weights are spread out instead, with
// zeros between them.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "variants/common/tune.cuh"
#include "variants/common/vectors.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof {

constexpr int widest_taps = 17;  ///< In samples.
constexpr int tallest_taps = 17;
constexpr int byte_tile_warps = 4;
constexpr int byte_tile_width = warp_size * vector_bytes;
constexpr int staged_row_vectors = warp_size + 1;

/// A row of weights, with the other channels' zeros in it, is this many samples long.
inline int spread_width(const FilterProblem& problem) { return (problem.window.common.window.width - 1) * problem.in.plane_channels() + 1; }

inline bool fits_byte_tile(const FilterProblem& problem) {
  return problem.in.type == Type::u8 && problem.out.type == Type::u8 && problem.on_host != nullptr && spread_width(problem) <= widest_taps &&
         problem.window.common.window.height <= tallest_taps;
}

/// What the host works out from each image's weights. `Plan` has a `window`.
template <class Plan>
struct PlannedProblem {
  Batch in, out;
  Varying<Plan> plans;
  BorderRule border;

  [[nodiscard]] __device__ const Plan& plan(int image) const { return plans.varies ? plans.each[image] : plans.common; }
};

class ByteTile {
 public:
  __device__ ByteTile(const Plane& in, const Plane& out, const BorderRule& border, Window window, const Tiling& tiling, Tile tile)
      : out_(out), tile_(tile), outputs_(static_cast<int>(lesser<int64_t>(byte_tile_width, out.row_samples() - tile.x))),
        rows_(static_cast<int>(lesser<int64_t>(tiling.height(), out.height - tile.y))) {
    __syncthreads();  // The last tile may still be in use.
    stage(in, border, window);
    __syncthreads();
  }

  [[nodiscard]] __device__ int rows() const { return rows_; }
  [[nodiscard]] __device__ int outputs() const { return outputs_; }
  [[nodiscard]] __device__ Tile origin() const { return tile_; }
  [[nodiscard]] __device__ static const uint4* row(int y) { return staged() + y * staged_row_vectors; }

  /// The 32 bytes from this lane's first output on.
  __device__ static void read(int y, unsigned (&words)[8]) {
    const uint4 low = row(y)[lane_rank()];
    const uint4 high = row(y)[lane_rank() + 1];
    const unsigned all[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
    for (int i = 0; i < 8; ++i) words[i] = all[i];
  }

  /// The whole warp stores one row.
  __device__ void store(int y, uint4 bytes) const {
    __shared__ uint4 unaligned[byte_tile_warps][staged_row_vectors];
    if (y >= rows_) return;
    uint8_t* to = out_.row<uint8_t>(tile_.y + y) + tile_.x;
    if (misalignment(to) == 0 && outputs_ % vector_bytes == 0) {
      if (lane_rank() * vector_bytes < outputs_) reinterpret_cast<uint4*>(to)[lane_rank()] = bytes;
      return;
    }
    __syncwarp();
    unaligned[warp_rank()][lane_rank()] = bytes;
    __syncwarp();
    warp_store(to, unaligned[warp_rank()], outputs_);
  }

 private:
  __device__ static uint4* staged() { return dynamic_shared<uint4>(); }

  __device__ void stage(const Plane& in, const BorderRule& border, Window window) const {
    const int64_t origin = tile_.x - window.anchor_x * in.channels;
    const int64_t top = tile_.y - window.anchor_y;
    const int rows = rows_ + window.height - 1;
    const VectorSplit split(in.row_samples(), origin, 0, outputs_ + (window.width - 1) * in.channels, false);
    const uint8_t* own = in.row<uint8_t>(0) + origin + lane_rank() * vector_bytes;
    const bool inside = top >= 0 && top + rows <= in.height;
    const auto source_row = [&](int y) { return inside ? static_cast<int>(top) + y : border_index(top + y, in.height, border.mode); };
    const auto staged_byte = [&](int y, int single) -> uint8_t& { return reinterpret_cast<uint8_t*>(staged() + y * staged_row_vectors)[split.single(single)]; };

    const bool has_single = lane_rank() < split.singles();
    const Column<uint8_t> column(in, border, origin + (has_single ? split.single(lane_rank()) : 0));
    int y = warp_rank();
    // Rows inside the plane, several at a time, so that their loads are in flight together.
    constexpr int in_flight = 6;
    for (; inside && y < rows; y += in_flight * byte_tile_warps) {
      UnalignedLoad loads[in_flight];
      uint8_t singles[in_flight] = {};
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const int below = y + i * byte_tile_warps;
        if (below < rows && split.has_vector()) loads[i] = UnalignedLoad(own + (top + below) * in.pitch);
        if (below < rows && has_single) singles[i] = column[static_cast<int>(top) + below];
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const int below = y + i * byte_tile_warps;
        if (below < rows && split.has_vector()) staged()[below * staged_row_vectors + lane_rank()] = loads[i].bytes(misalignment(own + (top + below) * in.pitch));
        if (below < rows && has_single) staged_byte(below, lane_rank()) = singles[i];
      }
    }
    for (; y < rows && split.has_vector(); y += byte_tile_warps) {
      const int source = source_row(y);
      staged()[y * staged_row_vectors + lane_rank()] =
          source == outside ? constant_vector<uint8_t>(border, in, origin + lane_rank() * vector_bytes) : load_unaligned(own + source * in.pitch);
    }
#pragma unroll 1
    for (int single = lane_rank() + (inside ? warp_size : 0); single < split.singles(); single += warp_size) {
      const Column<uint8_t> other(in, border, origin + split.single(single));
#pragma unroll 2
      for (y = warp_rank(); y < rows; y += byte_tile_warps) staged_byte(y, single) = other[source_row(y)];
    }
  }

  const Plane& out_;
  Tile tile_;
  int outputs_, rows_;
};

/// Calls `add(sums, inputs, j)` for each row j of the weights and both output rows, which share their input rows.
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

/// Runs `Arithmetic::compute(plan, tile, y)` for each pair of rows.
template <class Arithmetic>
__global__ void __launch_bounds__(byte_tile_warps* warp_size, 5)
    filter_byte_tiles(const __grid_constant__ PlannedProblem<typename Arithmetic::Plan> problem, Tiling tiling) {
  using Plan = typename Arithmetic::Plan;
  __shared__ uint4 plan_copy[sizeof(Plan) / sizeof(uint4)];
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  const Plan& given = problem.plan(in.image);
  if (threadIdx.x < sizeof(Plan) / sizeof(uint4)) plan_copy[threadIdx.x] = reinterpret_cast<const uint4*>(&given)[threadIdx.x];
  const Window window = given.window;
  tiling.for_each(out.row_samples(), out.height, [&](Tile place) {
    const ByteTile tile(in, out, problem.border, window, tiling, place);
    for (int y = 2 * warp_rank(); y < tile.rows(); y += 2 * byte_tile_warps) Arithmetic::compute(*reinterpret_cast<const Plan*>(plan_copy), tile, out, y);
  });
}

/// `make_plan(problem, weights)` gives an optional plan, which `accepts` has found to be there.
template <class Arithmetic, class MakePlan>
void run_byte_tiles(const FilterProblem& problem, Context& context, MakePlan make_plan) {
  using Plan = typename Arithmetic::Plan;
  static_assert(alignof(Plan) == sizeof(uint4) && sizeof(Plan) <= byte_tile_warps * warp_size * sizeof(uint4));
  std::vector<Plan> plans;
  for (const Weights& weights : problem.host_weights()) plans.push_back(*make_plan(problem, weights));
  const PlannedProblem<Plan> planned{problem.in, problem.out, {plans.front(), problem.window.varies, problem.window.varies ? context.upload<Plan>(plans) : nullptr}, problem.border};

  const int window_height = problem.window.common.window.height;
  const bool small = problem.out.pixels * problem.out.channels < int64_t{context.multiprocessors()} * 4 * 32 * byte_tile_width;
  const int height = small ? 8 : tune("BT_H", 64);
  const Tiling tiling = Tiling::of_samples(problem.out, byte_tile_width, height);
  const std::size_t shared = sizeof(uint4) * staged_row_vectors * (height + window_height - 1);
  launch(context, {tiling.blocks(), byte_tile_warps * warp_size, shared}, filter_byte_tiles<Arithmetic>, planned, tiling);
}

template <class MakePlan>
bool all_have_plans(const FilterProblem& problem, MakePlan make_plan) {
  return fits_byte_tile(problem) && std::ranges::all_of(problem.host_weights(), [&](const Weights& weights) { return make_plan(problem, weights).has_value(); });
}

}  // namespace pixelproof
