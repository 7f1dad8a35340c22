// One warp walks down a strip of `f16`, in doubles that never round.
//
//     lane         0         1         2              31
//     columns  |........|........|........|  ...  |........|   8 samples, and 8 column sums, to a lane
//     outputs       |=========================...======|       the rest is the windows' halo
//
// A finite `f16` is a multiple of 2^-24 below 2^16, so a double holds any sum of 2^13 of them. An infinity
// or a NaN counts as 0, and the windows that it is in are then redone.
#include <cub/warp/warp_scan.cuh>

#include "variants/blur/mean.cuh"
#include "variants/common/groups.cuh"

namespace pixelproof::warp_running_double_blur {
namespace {

constexpr int per_lane = vector_bytes / sizeof(Half);
constexpr int strip_columns = warp_size * per_lane;
constexpr int most_halo_lanes = 12;
constexpr int tallest_window = (1 << 13) / strip_columns - 1;
using Halves = Group<Half, per_lane>;

/// A lane's 8 columns of a plane, at any distance from it.
template <bool aligned>
class LaneColumns {
 public:
  __device__ LaneColumns(const Plane& in, const BorderRule& border, int64_t first)
      : in_(in),
        border_(border),
        first_(first),
        is_inside_(first >= 0 && first + per_lane <= in.row_samples()) {
#pragma unroll
    for (int i = 0; i < per_lane; ++i) {
      const auto* top = reinterpret_cast<const std::byte*>(Column<Half>(in, border, first + i).top());
      places_[i] = top == nullptr ? outside : static_cast<int>(top - in.data);
    }
  }

  [[nodiscard]] __device__ Halves load(int64_t y) const {
    const int row = border_index(y, in_.height, border_.mode);
    if (aligned && is_inside_ && row != outside) return Halves::load_aligned(in_.row<Half>(row) + first_);
    Halves samples;
    if (border_.mode == BorderMode::constant && (row == outside || !is_inside_)) {
#pragma unroll 1
      for (int word = 0; word < per_lane / 2; ++word) {
        const auto at = [&](int i) -> unsigned {
          return Column<Half>(in_, border_, first_ + 2 * word + i)[row].bits;
        };
        const unsigned pair = at(0) | at(1) << 16;
#pragma unroll
        for (int i = 0; i < per_lane / 2; ++i) samples.word(i) |= i == word ? pair : 0;
      }
      return samples;
    }
#pragma unroll
    for (int i = 0; i < per_lane; ++i)
      samples.set(i, *reinterpret_cast<const Half*>(in_.row<std::byte>(row) + places_[i]));
    return samples;
  }

  __device__ void prefetch_row(int64_t y) const {
    if (is_inside_ && y >= 0 && y < in_.height) prefetch(in_.row<Half>(y) + first_);
  }

 private:
  const Plane& in_;
  const BorderRule& border_;
  int64_t first_;
  bool is_inside_;
  int places_[per_lane];  ///< In bytes from a row's start.
};

/// Moved to the top of a double, an `f16`'s bits are its value x 2^-1008, subnormals too. The FMA undoes
/// that.
__device__ void add_row(double (&sums)[per_lane], const Halves& row, double sign) {
#pragma unroll
  for (int i = 0; i < per_lane; ++i) {
    const auto at_top = static_cast<int>(i % 2 == 0 ? row.word(i / 2) << 16 : row.word(i / 2));
    sums[i] = fma(__hiloint2double(at_top >> 6 & static_cast<int>(0x81fffc00), 0), sign * 0x1p1008, sums[i]);
  }
}

/// Only an exponent of all ones carries into the sign's place.
__device__ unsigned non_finite_signs(unsigned pair) {
  return ((pair & 0x7c007c00) + 0x04000400) & 0x80008000;
}

/// Zeroes the samples that are not finite, and says whether there were any.
__device__ bool drop_non_finite(Halves& row) {
  unsigned any = 0;
#pragma unroll
  for (int i = 0; i < per_lane / 2; ++i) any |= non_finite_signs(row.word(i));
  if (any == 0) return false;
#pragma unroll
  for (int i = 0; i < per_lane / 2; ++i) row.word(i) &= ~((non_finite_signs(row.word(i)) >> 15) * 0xffff);
  return true;
}

/// The strip's sums of each channel from its left end, in shared memory. Those of one lane lie in different
/// lines, so that no access has a bank conflict. Zeros come before lane 0.
template <int channels>
class PrefixSums {
 public:
  __device__ PrefixSums() {
    __syncwarp();  // The last tile may still be in use.
    if (lane_rank() < per_lane) *at(lane_rank() - per_lane) = 0;
  }

  /// The whole warp replaces them.
  __device__ void set(const double (&columns)[per_lane]) const {
    using Scan = cub::WarpScan<double>;
    __shared__ Scan::TempStorage unused;
    double own[per_lane];
#pragma unroll
    for (int i = 0; i < per_lane; ++i) own[i] = i < channels ? columns[i] : own[i - channels] + columns[i];
    double before[channels];
#pragma unroll
    for (int channel = 0; channel < channels; ++channel) {
      // With three channels, each lane starts at another one than the last.
      const auto is_channel = [&](int i) { return (lane_rank() * per_lane + i) % channels == channel; };
      double total = 0;
#pragma unroll
      for (int i = per_lane - channels; i < per_lane; ++i) total = is_channel(i) ? own[i] : total;
      double through = 0;
      Scan(unused).InclusiveSum(total, through);
#pragma unroll
      for (int i = 0; i < channels; ++i) {
        if (channel == 0 || is_channel(i)) before[i] = through - total;
      }
    }
    __syncwarp();
#pragma unroll
    for (int i = 0; i < per_lane; ++i) at(i)[lane_rank()] = own[i] + before[i % channels];
    __syncwarp();
  }

  /// Lane l's is the sum through column 8 l + `column`.
  __device__ static double* at(int column) {
    __shared__ double lines[per_lane][warp_size + 1];
    return &lines[column & (per_lane - 1)][1 + (column >> 3)];
  }
};

__device__ __attribute__((noinline)) void redo(const BlurProblem& problem, const Tiling& tiling,
                                               int64_t first, int count, int64_t y) {
  const WindowedPlane plane(problem, tiling);
  for (int64_t sample = first; sample < first + count; ++sample)
    plane.out.row<Half>(y)[sample] = window_mean<Half>(problem, plane, sample, y);
}

template <int channels, bool aligned>
__global__ void __launch_bounds__(warp_size, 20)
    blur_halves(const __grid_constant__ BlurProblem problem, const __grid_constant__ Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const Window window = plane.window;
  const int left = window.anchor_x * channels;
  const int right = (window.width - 1) * channels - left;
  const int left_lanes = ceil_div(left, per_lane);
  const unsigned lanes_read = ((2U << (left_lanes + ceil_div(right, per_lane))) - 1)
                              << ((lane_rank() - left_lanes) & 31);
  const DoubleDivider divide(plane.area());
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const int output_at = (lane_rank() - left_lanes) * per_lane;
    const auto outputs = static_cast<int>(lesser<int64_t>(tiling.width(), plane.out.row_samples() - tile.x));
    const int present = output_at < 0 ? 0 : lesser(outputs - output_at, per_lane);
    const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), plane.out.height - tile.y));
    const int64_t top = tile.y - window.anchor_y;
    // Lanes past the last window repeat a column, to spare them the border.
    const LaneColumns<aligned> columns(plane.in, problem.border,
                                       tile.x + (output_at < outputs + right ? output_at : 0));
    const PrefixSums<channels> prefix;
    double sums[per_lane] = {};
    int last_spoilt = -1;  // The last row, from `top`, with a sample of this lane's that is not finite.

    // 1. Sum all but the last row of the first windows.
#pragma unroll 4
    for (int j = 0; j < window.height - 1; ++j) {
      Halves row = columns.load(top + j);
      if (drop_non_finite(row)) last_spoilt = j;
      add_row(sums, row, 1);
    }
    Halves entering = columns.load(top + window.height - 1);
#pragma unroll 1
    for (int y = 0; y < rows; ++y) {
      // 2. Take a row in, and start the next step's loads.
      if (drop_non_finite(entering)) last_spoilt = y + window.height - 1;
      add_row(sums, entering, 1);
      Halves leaving = columns.load(top + y);
      entering = columns.load(top + y + window.height);
      if (y + 4 < rows) columns.prefetch_row(top + y + window.height + 3);

      // 3. A window is the difference of two sums along the row. A mean that is no tie misses one by 2^-25 /
      // area, which is more than the ULP that the division may lose.
      prefix.set(sums);
      const unsigned spoilt = __ballot_sync(all_lanes, last_spoilt >= y);
      if (present > 0) {
        Halves means;
#pragma unroll
        for (int i = 0; i < per_lane; ++i)
          means.set(i, Half(divide(prefix.at(i + right)[lane_rank()] -
                                   prefix.at(i - left - channels)[lane_rank()])));
        means.store(plane.out.row<Half>(tile.y + y) + tile.x + output_at, present);
        if ((spoilt & lanes_read) != 0) redo(problem, tiling, tile.x + output_at, present, tile.y + y);
      }

      // 4. Let a row out.
      if (last_spoilt >= y) drop_non_finite(leaving);
      add_row(sums, leaving, -1);
    }
  });
}

/// Another image's anchor can cost one more.
int halo_lanes(const BlurProblem& problem) {
  const Window window = problem.window.common;
  const int channels = problem.in.plane_channels();
  return ceil_div(window.anchor_x * channels, per_lane) +
         ceil_div((window.width - 1 - window.anchor_x) * channels, per_lane) +
         (problem.window.varies ? 1 : 0);
}

void run(const BlurProblem& problem, Context& context) {
  const int width = (warp_size - halo_lanes(problem)) * per_lane;
  const int window_height = problem.window.common.height;
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    const auto kernel = problem.in.alignment == vector_bytes ? blur_halves<channels.value, true>
                                                             : blur_halves<channels.value, false>;
    const int height = strip_height(problem.out, width, resident_blocks(context, kernel, warp_size),
                                    greater(4, window_height / 2), 24 + 4 * window_height);
    const Tiling tiling = Tiling::of_samples(problem.out, width, height);
    launch(context, {tiling.blocks(), warp_size}, kernel, problem, tiling);
  });
}

const Registration warp_running_double(Variant<BlurProblem>{
    .info = {.name = "warp-running-double",
             .idea = "Running sums of halves in one warp's registers, in doubles that hold them exactly.",
             .inputs = "f16, with a window of up to about 90 samples across and 31 rows",
             .takes_f16 = true},
    .accepts =
        [](const BlurProblem& problem) {
          return problem.in.type == Type::f16 && halo_lanes(problem) <= most_halo_lanes &&
                 problem.window.common.height <= tallest_window && problem.in.widest < 1 << 27;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::warp_running_double_blur
