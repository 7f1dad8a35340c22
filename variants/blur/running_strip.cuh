// A blur whose cost does not grow with the window, for any kind of sum. A block walks down a strip.
//
//     thread   0 1 2 3 ...
//              - - - -       the row that leaves
//              | | | |       each thread keeps the sum of one column
//              + + + +       the row that enters
//     8 rows   [=====]       in shared memory, prefix sums along each; a window is the difference of two
#pragma once

#include <cub/warp/warp_scan.cuh>

#include "runtime/intrinsics.cuh"
#include "variants/blur/mean.cuh"

namespace pixelproof {

constexpr int rows_per_step = 8;
constexpr int widest_strip = 1024;
constexpr int widest_direct_sum = 5;  ///< So few column sums are added sooner than a prefix sum is made.

/// How a strip's column sums lie in shared memory: each channel of each row is a line of its own.
struct StripShape {
  int columns;          ///< With the halo. One thread each.
  int pixels_per_lane;  ///< In the prefix pass. Odd, so that the lanes fall in different banks.

  /// One more than the pixels, for the 0 that a prefix sum starts with.
  [[nodiscard]] __host__ __device__ int line_length() const { return pixels_per_lane * warp_size + 1; }
};

/// What an `Arithmetic` is told about its block's work.
struct Strip {
  const BlurProblem& problem;
  const WindowedPlane& plane;
  StripShape shape;
  int height;
};

template <class Sum>
__device__ void prefix_sum_lines(Sum* lines, int count, const StripShape& shape) {
  using Scan = cub::WarpScan<Sum>;
  __shared__ typename Scan::TempStorage unused;
  for (int line = warp_rank(); line < count; line += shape.columns / warp_size) {
    Sum* own = lines + line * shape.line_length() + 1 + lane_rank() * shape.pixels_per_lane;
    Sum total = 0;
    for (int i = 0; i < shape.pixels_per_lane; ++i) total += own[i];
    Sum running = 0;
    Scan(unused).ExclusiveSum(total, running);
    for (int i = 0; i < shape.pixels_per_lane; ++i) own[i] = running += own[i];
  }
}

/// `Arithmetic` names the `Sample` and `Sum` types, sees each sample that enters or leaves, and turns window
/// sums into output. If it `stops`, it says so to the whole block.
template <class Arithmetic>
__device__ void walk_strip(const Strip& strip, Tile tile, int outputs) {
  using Sample = Arithmetic::Sample;
  using Sum = Arithmetic::Sum;
  const Plane& in = strip.plane.in;
  const Window window = strip.plane.window;
  const int row_length = in.channels * strip.shape.line_length();
  const auto source_row = [&](int64_t y) {
    return border_index(y - window.anchor_y, in.height, strip.problem.border.mode);
  };

  Sum* lines = dynamic_shared<Sum>();
  __syncthreads();  // The last tile may still be in use.
  for (int i = thread_rank(); i < rows_per_step * row_length; i += strip.shape.columns) lines[i] = 0;
  Sum* before_own =
      lines + thread_rank() % in.channels * strip.shape.line_length() + thread_rank() / in.channels;
  Arithmetic arithmetic(strip);

  const Column<Sample> column(in, strip.problem.border,
                              tile.x + thread_rank() - window.anchor_x * in.channels);
  // 1. Sum all but the last row of the first windows.
  Sum sum = 0;
  constexpr int in_flight = 4;
#pragma unroll 1
  for (int j = 0; j < window.height - 1; j += in_flight) {
    Sample samples[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i)
      samples[i] = j + i < window.height - 1 ? column[source_row(tile.y + j + i)] : Sample{};
#pragma unroll
    for (const Sample sample : samples) sum += arithmetic.enter(sample);
  }
  const auto step = [&](int row, Sample entering, Sample leaving) {
    sum += arithmetic.enter(entering);
    before_own[row * row_length + 1] = sum;
    sum -= arithmetic.leave(leaving);
  };

  const auto end = lesser<int64_t>(tile.y + strip.height, in.height);
  for (int64_t y = tile.y; y < end; y += rows_per_step) {
    // 2. Slide the columns through 8 rows.
    const int64_t top = y - window.anchor_y;
    const bool direct = top >= 0 && top + window.height + rows_per_step <= in.height && !column.is_constant();
    Sample entering[rows_per_step];
    Sample leaving[rows_per_step];
    if (direct) {
      column.load_rows(top + window.height - 1, entering);
      column.load_rows(top, leaving);
      // Eight lanes share a sector of four-byte samples, so each can ask for it in another row of the next
      // step.
      const int64_t next = top + window.height - 1 + rows_per_step + lane_rank() % rows_per_step;
      if (next < in.height && y + rows_per_step < end)
        prefetch(reinterpret_cast<const std::byte*>(column.top()) + next * in.pitch);
    }
    __syncthreads();
    if (direct) {
#pragma unroll
      for (int row = 0; row < rows_per_step; ++row) step(row, entering[row], leaving[row]);
    } else {
#pragma unroll 2
      for (int row = 0; row < rows_per_step; ++row) {
        step(row, column[source_row(y + row + window.height - 1)], column[source_row(y + row)]);
      }
    }
    arithmetic.share();
    __syncthreads();
    if (arithmetic.stops(y)) return;
    // 3. Sum along the rows.
    const bool by_prefix = window.width > widest_direct_sum;
    if (by_prefix) {
      prefix_sum_lines(lines, rows_per_step * in.channels, strip.shape);
      __syncthreads();
    }
    if (thread_rank() >= outputs) continue;
    Sum sums[rows_per_step];
#pragma unroll
    for (int row = 0; row < rows_per_step; ++row) sums[row] = before_own[row * row_length + window.width];
    if (by_prefix) {
#pragma unroll
      for (int row = 0; row < rows_per_step; ++row) sums[row] -= before_own[row * row_length];
    } else {
#pragma unroll
      for (int i = 1; i < widest_direct_sum; ++i) {
        if (i == window.width) break;
#pragma unroll
        for (int row = 0; row < rows_per_step; ++row) sums[row] += before_own[row * row_length + i];
      }
    }
    // 4. Divide and store.
    arithmetic.store(sums, tile.x + thread_rank(), y,
                     static_cast<int>(lesser<int64_t>(rows_per_step, end - y)));
  }
}

/// An arithmetic's members for sums that need no watching.
struct ExactArithmetic {
  __device__ static void share() {}
  __device__ static bool stops(int64_t /*y*/) { return false; }
};

__device__ inline int outputs_of(const WindowedPlane& plane, const Tiling& tiling, Tile tile) {
  return static_cast<int>(lesser<int64_t>(tiling.width(), plane.out.row_samples() - tile.x));
}

inline int strip_halo(const BlurProblem& problem) {
  return (problem.window.common.width - 1) * problem.in.plane_channels();
}

/// Only four channels with a window of 255 leave as few as 8 outputs a row; that is slow, but still right.
inline StripShape strip_shape(const BlurProblem& problem) {
  const int halo = strip_halo(problem);
  int columns = 256;
  while (columns < 3 * halo && columns < widest_strip) columns *= 2;
  const int64_t widest = int64_t{problem.in.widest} * problem.in.plane_channels() + halo + 7;
  columns = static_cast<int>(lesser<int64_t>(columns, ceil_div(widest, warp_size) * warp_size));
  return {columns, ceil_div(ceil_div(columns, problem.in.plane_channels()), warp_size) | 1};
}

inline std::size_t lines_bytes(const BlurProblem& problem, std::size_t sum_bytes) {
  return sum_bytes * rows_per_step * problem.in.plane_channels() * strip_shape(problem).line_length();
}

/// With room for an arithmetic's static memory.
inline bool strip_fits(const BlurProblem& problem, std::size_t sum_bytes) {
  return lines_bytes(problem, sum_bytes) + 4096 <= most_shared_bytes();
}

/// For a kernel that walks its tiles with `shared_bytes` of lines.
template <class Kernel>
Tiling strip_tiles(const BlurProblem& problem, const Context& context, Kernel kernel,
                   std::size_t shared_bytes) {
  const int columns = strip_shape(problem).columns;
  const int width = (columns - strip_halo(problem)) / 8 * 8;  // Whole 32-byte sectors, for four-byte samples.
  const int height = strip_height(problem.out, width, resident_blocks(context, kernel, columns, shared_bytes),
                                  greater(problem.window.common.height, rows_per_step),
                                  64 + 8 * problem.window.common.height);
  return Tiling::of_samples(problem.out, width, ceil_div(height, rows_per_step) * rows_per_step);
}

}  // namespace pixelproof
