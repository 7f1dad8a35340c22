// What the operators with a window share.
#pragma once

#include "variants/common/border.cuh"
#include "variants/common/tiling.cuh"

namespace pixelproof {

/// Blur's parameter is a window; filter's holds one.
__host__ __device__ inline Window window_in(const Window& window) { return window; }
template <class Holder>
__host__ __device__ Window window_in(const Holder& holder) {
  return holder.window;
}

/// The plane that a block works on, with its image's window.
struct WindowedPlane {
  Plane in, out;
  Window window;
  /// False for a bad window in a device array. The flag is then set, and the block must leave the plane
  /// alone.
  bool valid;

  template <class Problem>
  __device__ WindowedPlane(const Problem& problem, const Tiling& tiling)
      : in(problem.in.plane(tiling.plane())),
        out(problem.out.plane(tiling.plane())),
        window(window_in(problem.window.of(in.image))) {
    const Window largest = window_in(problem.window.common);
    valid = window.width >= 1 && window.width <= largest.width && window.height >= 1 &&
            window.height <= largest.height && window.anchor_x >= -1 && window.anchor_x < window.width &&
            window.anchor_y >= -1 && window.anchor_y < window.height;
    if (!valid && thread_rank() == 0) raise_flag(problem.flag, flag_bad_parameter);
    if (window.anchor_x < 0) window.anchor_x = window.width / 2;
    if (window.anchor_y < 0) window.anchor_y = window.height / 2;
  }

  [[nodiscard]] __device__ int area() const { return window.width * window.height; }

  /// Calls `visit(value, i, j)` for the window of the output at `sample` in row `y`.
  template <class T, class Visit>
  __device__ void for_each_tap(const BorderRule& border, int64_t sample, int64_t y, Visit visit) const {
    const int64_t x = sample / in.channels;
    const auto channel = static_cast<int>(sample - x * in.channels);
#pragma unroll 1
    for (int i = 0; i < window.width; ++i) {
      const Column<T> column(in, border, x - window.anchor_x + i, channel);
#pragma unroll 1
      for (int j = 0; j < window.height; ++j) {
        visit(column[border_index(y - window.anchor_y + j, in.height, border.mode)], i, j);
      }
    }
  }

  /// The block copies what a tile's windows cover into shared memory, and returns the length of a row there.
  template <class T>
  __device__ int stage(const BorderRule& border, const Tiling& tiling, Tile tile, T* shared) const {
    const int columns = tiling.width() + (window.width - 1) * in.channels;
    const int rows = tiling.height() + window.height - 1;
    const int warps = static_cast<int>(blockDim.x) / warp_size;
    __syncthreads();  // The last tile may still be in use.
    for (int x = lane_rank(); x < columns; x += warp_size) {
      const Column<T> column(in, border, tile.x + x - window.anchor_x * in.channels);
      for (int y = warp_rank(); y < rows; y += warps) {
        shared[y * columns + x] = column[border_index(tile.y + y - window.anchor_y, in.height, border.mode)];
      }
    }
    __syncthreads();
    return columns;
  }
};

/// The shared memory that `WindowedPlane::stage` needs.
template <class Problem>
std::size_t staged_bytes(const Problem& problem, int tile_width, int tile_height) {
  const Window largest = window_in(problem.window.common);
  const std::size_t columns = tile_width + (largest.width - 1) * problem.in.plane_channels();
  return columns * (tile_height + largest.height - 1) * size_of(problem.in.type);
}

}  // namespace pixelproof
