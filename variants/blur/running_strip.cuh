// A blur whose cost does not grow with the window, for any kind of sum. A block walks down a strip.
//
//     thread   0 1 2 3 ...
//              - - - -       the row that leaves
//              | | | |       each thread keeps the sum of one column
//              + + + +       the row that enters
//     a step   [=====]       in shared memory, prefix sums along each row; a window is the difference of two
#pragma once

#include "variants/blur/strip.cuh"

namespace pixelproof {

constexpr int widest_strip = 1024;
constexpr int widest_direct_sum = 5;  ///< So few column sums are added sooner than a prefix sum is made.
constexpr int vectors_per_column = vectors_per_step + 1;  ///< Odd, to spread the columns over the banks.
constexpr int pixels_per_lane = 9;  ///< In a prefix sum. As 9 = 1 mod 8, lanes then meet in no bank.

/// Where a window's overlap would fill most of a strip, each strip takes one channel alone.
struct StripTiling : Tiling {
  int stride;  ///< Between the samples of neighbouring threads: 1, or the channels.

  /// Columns for the tiles: with a stride, each part of a row has a tile for each channel.
  __host__ __device__ static int64_t columns_of(int64_t samples, int width, int stride) {
    return stride == 1 ? samples : ceil_div(samples, width * stride) * width * stride;
  }

  /// Calls `visit(corner, outputs)` for this block's share of a plane.
  template <class Visit>
  __device__ void for_each_strip(const Plane& out, Visit visit) const {
    for_each(columns_of(out.row_samples(), width(), stride), out.height, [&](Tile tile) {
      const int64_t channel = stride == 1 ? 0 : tile.x / width() % stride;
      const int64_t start = tile.x - channel * width();
      visit(Tile{start + channel, tile.y},
            static_cast<int>(lesser<int64_t>(width(), over_channels(out.row_samples() - start, stride))));
    });
  }
};

/// What an `Arithmetic` is told about its block's work.
struct Strip {
  const BlurProblem& problem;
  const WindowedPlane& plane;
  int height, stride;
};

__device__ inline int strip_columns() { return static_cast<int>(blockDim.x); }

/// In shared memory each channel is a line of columns, which starts with zeros. Its length, in columns, is
/// such that any 8 neighbouring samples lie in different banks.
__host__ __device__ inline int line_length(int columns, int channels) {
  const int runs = ceil_div(ceil_div(columns, channels), pixels_per_lane);
  const int least = 1 + runs * pixels_per_lane;
  return least + ((ceil_div(8, channels) - least) & 7);
}

/// Each section of a line has prefix sums of its own, so that no warp waits for another's.
__host__ __device__ inline int section_pixels(int channels) {
  return (channels == 3 ? warp_size / 3 : warp_size >> channels / 2) * pixels_per_lane;
}

/// One warp replaces a vector of each column of a section by the sum of its line so far. The strip has
/// `columns` from there on. A lane has a run of them, and the next lanes have the other channels'. `own` is
/// the column of the lane's own rank.
template <class Sum>
__device__ void sum_from_left(SumVector<Sum>* own, int channels, int columns) {
  constexpr int count = SumVector<Sum>::count;
  const int run = over_channels(lane_rank(), channels);
  own += run * (pixels_per_lane - 1) * vectors_per_column;
  const bool has_run =
      run * pixels_per_lane * channels < lesser(columns, section_pixels(channels) * channels);
  SumVector<Sum> total{};
  const auto add = [&](int i) {
    const SumVector<Sum> column = own[i * vectors_per_column];
#pragma unroll
    for (int row = 0; row < count; ++row) total.rows[row] += column.rows[row];
  };
  if (has_run) {
#pragma unroll
    for (int i = 0; i < pixels_per_lane; ++i) add(i);
  }
#pragma unroll
  for (int steps = 0; steps < 5; ++steps) {
    const int distance = channels << steps;
    if (steps >= 3 && distance >= warp_size) break;
#pragma unroll
    for (Sum& sum : total.rows) {
      const Sum before = __shfl_up_sync(all_lanes, sum, distance);
      if (lane_rank() >= distance) sum += before;
    }
  }
#pragma unroll
  for (Sum& sum : total.rows) {
    const Sum before = __shfl_up_sync(all_lanes, sum, channels);
    sum = run == 0 ? 0 : before;
  }
  // The run is read again, since to hold it would take most of the registers.
  __syncwarp();
  if (has_run) {
#pragma unroll
    for (int i = 0; i < pixels_per_lane; ++i) add(i), own[i * vectors_per_column] = total;
  }
}

/// `Arithmetic` names the `Sample` and `Sum` types, sees each sample that enters or leaves, and turns window
/// sums into output. Its `stops` is a barrier, and gives the whole block one answer.
template <class Arithmetic>
__device__ void walk_strip(const Strip& strip, Tile tile, int outputs) {
  using Sample = Arithmetic::Sample;
  using Sum = Arithmetic::Sum;
  constexpr int step = rows_per_step<Sum>;
  const int channels = strip.stride == 1 ? strip.plane.in.channels : 1;
  const Window window = strip.plane.window;
  const int behind = window.height - 1;
  const auto rows = static_cast<int>(lesser<int64_t>(strip.height, strip.plane.in.height - tile.y));
  const int64_t x = tile.x + thread_rank() * strip.stride;
  const StripColumn<Sample> column(strip.plane, strip.problem.border, {x, tile.y}, rows);

  const auto place_of = [&](int sample) {
    const int pixel = over_channels(sample, channels);
    return ((sample - pixel * channels) * line_length(strip_columns(), channels) + 1 + pixel) *
           vectors_per_column;
  };
  auto* lines = held_in_register(dynamic_shared<SumVector<Sum>>());
  auto* own = lines + place_of(thread_rank());
  auto* in_section = lines + place_of(lane_rank());
  const int section = section_pixels(channels);
  // Pixels from the one before this thread's window to the end of that one's section.
  const int to_section_end = section - 1 - (over_channels(thread_rank(), channels) - 1) % section;
  __syncthreads();  // The last tile may still be in use.
  if (thread_rank() < channels) write_sums<Sum>(own - vectors_per_column, {});
  Sample* to = strip.plane.out.template row<Sample>(tile.y) + x;
  Arithmetic arithmetic(strip);

  // 1. Sum all but the last row of the first windows.
  Sum sum = 0;
  column.template prefetch_rows<step>(step);
#pragma unroll 1
  for (int j = 0; j < behind; j += step) {
    column.template prefetch_rows<step>(j + 2 * step);
    column.read_rows(j, j + step, [&](auto reader) {
      auto next = reader(j);
#pragma unroll
      for (int i = 0; i < step; ++i) {
        const Sample sample = next();
        sum += arithmetic.enter(j + i < behind ? sample : Sample{});
      }
    });
  }

#pragma unroll 1
  for (int y = 0; y < rows; y += step, to = moved(to, step * strip.plane.out.pitch)) {
    // 2. Slide the column through a step's rows.
    column.template prefetch_rows<step>(y + behind + step);
    Sum sums[step];
    column.read_rows(y, y + behind + step, [&](auto reader) {
      auto entering = reader(y + behind);
      auto leaving = reader(y);
#pragma unroll
      for (int row = 0; row < step; ++row) {
        sums[row] = sum + arithmetic.enter(entering());
        sum = sums[row] - arithmetic.leave(leaving());
      }
    });
    __syncthreads();
    write_sums(own, sums);
    if (arithmetic.stops(static_cast<int>(tile.y) + y)) return;
    // 3. Sum along the rows.
    if (window.width > widest_direct_sum) {
#pragma unroll 1
      for (int part = warp_rank();; part += strip_columns() / warp_size) {
        const int first = part / vectors_per_step * section;
        if (first * channels >= strip_columns()) break;
        sum_from_left(in_section + first * vectors_per_column + part % vectors_per_step, channels,
                      strip_columns() - first * channels);
      }
      __syncthreads();
      if (thread_rank() >= outputs) continue;
      read_sums(own + (window.width - 1) * vectors_per_column,
                [&](int row, Sum through) { sums[row] = through; });
      read_sums(own - vectors_per_column, [&](int row, Sum before) { sums[row] -= before; });
#pragma unroll 1
      for (int end = to_section_end; end < window.width; end += section)
        read_sums(own + (end - 1) * vectors_per_column, [&](int row, Sum total) { sums[row] += total; });
    } else {
      if (thread_rank() >= outputs) continue;
#pragma unroll 1
      for (int i = 1; i < window.width; ++i)
        read_sums(own + i * vectors_per_column, [&](int row, Sum beside) { sums[row] += beside; });
    }
    // 4. Divide and store.
    arithmetic.store(sums, to, static_cast<int>(tile.y) + y, rows - y);
  }
}

/// An arithmetic's members for sums that need no watching.
struct ExactArithmetic {
  __device__ static bool stops(int /*y*/) {
    __syncthreads();
    return false;
  }
};

inline std::size_t sums_bytes(int columns, int channels) {
  return std::size_t{vector_bytes} * vectors_per_column * channels * line_length(columns, channels);
}

/// The best width for strips of so many channels. Its cost is infinite if none fits.
inline StripWidth running_strip_width(const BlurProblem& problem, int channels) {
  const std::size_t room = most_shared_bytes() - 1024;  // An arithmetic has static memory.
  int most_columns = widest_strip;
  while (sums_bytes(most_columns, channels) > room) most_columns -= warp_size;
  const int in_a_section = section_pixels(channels) * channels;
  // A section costs the same however few of its lanes have columns. Few large blocks leave a multiprocessor
  // idle at their barriers.
  return strip_width(problem, channels, most_columns, widest_strip, [&](int columns) {
    return 0.7 + (0.3 * in_a_section * ceil_div(columns, in_a_section)) / columns +
           0.3 * columns / widest_strip;
  });
}

/// Of a few heights whose last wave of blocks is nearly full, the quickest. A tile first sums a window's
/// height of rows, each for a third of an output row's cost.
inline int running_strip_height(const BlurProblem& problem, int64_t strips, int64_t resident, int step) {
  constexpr int tries = 6;
  constexpr int rows_to_start = 12;
  const int window_height = problem.window.common.height;
  const int64_t rows = problem.out.tallest;
  const int64_t fewest_waves = ceil_div(strips * ceil_div<int64_t>(rows, 128 + 8 * window_height), resident);
  int64_t best = 0;
  int64_t least_cost = INT64_MAX;
  for (int64_t waves = fewest_waves; waves < fewest_waves + tries; ++waves) {
    const int64_t height = ceil_div(ceil_div(rows, waves * resident / strips), step) * step;
    const int64_t cost =
        ceil_div(strips * ceil_div(rows, height), resident) * (height + window_height / 3 + rows_to_start);
    if (cost < least_cost) best = height, least_cost = cost;
  }
  return static_cast<int>(best);
}

struct StripLaunch {
  StripTiling tiling;
  LaunchShape shape;
};

/// For a kernel that walks its tiles with sums of type `Sum`.
template <class Sum, class Kernel>
StripLaunch plan_strips(const BlurProblem& problem, const Context& context, Kernel kernel) {
  const Batch& out = problem.out;
  const int channels = out.plane_channels();
  const StripWidth together = running_strip_width(problem, channels);
  const StripWidth apart = running_strip_width(problem, 1);
  // One channel's strip moves the bytes of them all.
  constexpr double slowdown = 1.45;
  const int stride = channels * apart.cost * slowdown < together.cost ? channels : 1;
  const StripWidth width = stride == 1 ? together : apart;
  const std::size_t shared = sums_bytes(width.columns, channels / stride);
  const auto columns_of = [&](int64_t pixels) {
    return StripTiling::columns_of(pixels * channels, width.outputs, stride);
  };
  // In a ragged batch, as if each image were as tall as the tallest.
  const int64_t strips =
      out.planes() * ceil_div(columns_of(ceil_div(out.pixels / out.images, out.tallest)), width.outputs);
  const int height = running_strip_height(
      problem, strips, resident_blocks(context, kernel, width.columns, shared), rows_per_step<Sum>);
  const Tiling tiling(out, out.planes(), width.outputs, height, [&](const ImageRecord& image) {
    return Extent{columns_of(image.width), image.height};
  });
  return {{tiling, stride}, {tiling.blocks(), static_cast<unsigned>(width.columns), shared}};
}

}  // namespace pixelproof
