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

/// `Arithmetic` names the `Sample` and `Sum` types, sees each sample that enters, and turns window sums into
/// output.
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
    sum -= static_cast<Sum>(leaving);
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

template <class Arithmetic>
__global__ void __launch_bounds__(widest_strip)
    blur_running(BlurProblem problem, StripShape shape, Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const auto outputs = lesser<int64_t>(tiling.width(), plane.out.row_samples() - tile.x);
    walk_strip<Arithmetic>({problem, plane, shape, tiling.height()}, tile, static_cast<int>(outputs));
  });
}

inline int strip_halo(const BlurProblem& problem) {
  return (problem.window.common.width - 1) * problem.in.plane_channels();
}

/// Only four channels with a window of 255 leave as few as 8 outputs a row; that is slow, but still right.
template <class Arithmetic>
void run_strips(const BlurProblem& problem, Context& context) {
  const int halo = strip_halo(problem);
  const int channels = problem.in.plane_channels();
  int columns = 256;
  while (columns < 3 * halo && columns < widest_strip) columns *= 2;
  columns = static_cast<int>(lesser<int64_t>(
      columns, ceil_div(int64_t{problem.in.widest} * channels + halo + 7, warp_size) * warp_size));
  const StripShape shape{columns, ceil_div(ceil_div(columns, channels), warp_size) | 1};
  const int width = (columns - halo) / 8 * 8;  // Whole 32-byte sectors, for four-byte samples.
  const int least = greater(problem.window.common.height, rows_per_step);
  const std::size_t shared =
      sizeof(typename Arithmetic::Sum) * rows_per_step * channels * shape.line_length();
  const int64_t resident = resident_blocks(context, blur_running<Arithmetic>, columns, shared);
  const int height = strip_height(problem.out, width, resident, least, 64 + 8 * problem.window.common.height);
  const Tiling tiling =
      Tiling::of_samples(problem.out, width, ceil_div(height, rows_per_step) * rows_per_step);
  launch(context, {tiling.blocks(), static_cast<unsigned>(columns), shared}, blur_running<Arithmetic>,
         problem, shape, tiling);
}

}  // namespace pixelproof
