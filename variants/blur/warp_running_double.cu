// One warp walks down a strip of `f16`, in doubles that never round.
//
//     lane         0         1         2              31
//     columns  |........|........|........|  ...  |........|   8 samples, and 8 column sums, to a lane
//     outputs       |=========================...======|       the rest is the windows' halo
//
// An `f16` is a multiple of 2^-24 below 2^17, even when it is an infinity or a NaN whose bits are read as a
// number's. So a double holds any sum of 2^12 of them. Windows with one that is not finite are then redone.
#include <cub/warp/warp_scan.cuh>

#include "variants/blur/mean.cuh"
#include "variants/common/groups.cuh"

namespace pixelproof::warp_running_double_blur {
namespace {

constexpr int per_lane = vector_bytes / sizeof(Half);
constexpr int strip_columns = warp_size * per_lane;
constexpr int most_halo_lanes = 12;
constexpr int tallest_window = (1 << 12) / strip_columns;
constexpr int tallest_strip = 96;
constexpr int rows_ahead = 4;
using Halves = Group<Half, per_lane>;

/// A lane's 8 columns of a strip's rows. The border is worked out once, into shared memory.
class LaneColumns {
 public:
  __device__ LaneColumns(const Plane& in, const BorderRule& border, bool aligned, int64_t first, int64_t top,
                         int rows)
      : first_(first), is_vector_(aligned && first >= 0 && first + per_lane <= in.row_samples()) {
    __syncwarp();  // The last tile's may still be in use.
#pragma unroll 1
    for (int j = lane_rank(); j < rows + rows_ahead; j += warp_size) {
      const int source = border_index(top + lesser(j, rows - 1), in.height, border.mode);
      tables().rows[j] = source == outside ? nullptr : in.row<Half>(source);
    }
#pragma unroll 1
    for (int i = 0; i < per_lane && (!is_vector_ || border.mode == BorderMode::constant); ++i) {
      const Column<Half> column(in, border, first + i);
      tables().places[i][lane_rank()] = column.is_constant() ? outside : column.top() - in.row<Half>(0);
      tables().constants[i][lane_rank()] = column[outside];
    }
    __syncwarp();
  }

  [[nodiscard]] __device__ Halves load(int j) const {
    const Half* row = tables().rows[j];
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(row));
#endif
    if (is_vector_ && row != nullptr) return Halves::load_aligned(row + first_);
    Halves samples;
#pragma unroll
    for (int i = 0; i < per_lane; ++i) {
      const int place = tables().places[i][lane_rank()];
      samples.set(i, row == nullptr || place == outside ? tables().constants[i][lane_rank()] : row[place]);
    }
    return samples;
  }

  __device__ void prefetch_row(int j) const {
    if (const Half* row = tables().rows[j]; is_vector_ && row != nullptr) prefetch(row + first_);
  }

 private:
  struct Tables {
    const Half* rows[tallest_strip + tallest_window + rows_ahead];  ///< Null for the constant.
    int places[per_lane][warp_size];
    Half constants[per_lane][warp_size];
  };

  __device__ static Tables& tables() {
    __shared__ Tables shared;
    return shared;
  }

  int64_t first_;
  bool is_vector_;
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
__device__ unsigned non_finite_signs(const Halves& row) {
  unsigned carried = 0;
#pragma unroll
  for (int i = 0; i < per_lane / 2; ++i) carried |= (row.word(i) & 0x7c007c00) + 0x04000400;
  return carried & 0x80008000;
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

/// Where a lane's columns and outputs lie in a tile.
struct LanePlace {
  __device__ LanePlace(const WindowedPlane& plane, const Tiling& tiling, Tile tile)
      : left(plane.window.anchor_x * plane.in.channels),
        right((plane.window.width - 1) * plane.in.channels - left),
        rows(static_cast<int>(lesser<int64_t>(tiling.height(), plane.out.height - tile.y))) {
    const int output_at = (lane_rank() - ceil_div(left, per_lane)) * per_lane;
    const auto outputs = static_cast<int>(lesser<int64_t>(tiling.width(), plane.out.row_samples() - tile.x));
    present = output_at < 0 ? 0 : lesser(outputs - output_at, per_lane);
    // Lanes past the last window repeat a column, to spare them the border.
    first = tile.x + (output_at < outputs + right ? output_at : 0);
  }

  int left, right, rows, present;
  int64_t first;
};

__device__ __attribute__((noinline)) void redo_non_finite(const BlurProblem& problem, const Tiling& tiling,
                                                          Tile tile, LaneColumns columns) {
  const WindowedPlane plane(problem, tiling);
  const LanePlace own(plane, tiling, tile);
  const int left_lanes = ceil_div(own.left, per_lane);
  const unsigned lanes_read = ((2U << (left_lanes + ceil_div(own.right, per_lane))) - 1)
                              << ((lane_rank() - left_lanes) & 31);
  int last_spoilt = -1;
  for (int j = 0; j < own.rows + plane.window.height - 1; ++j) {
    if (non_finite_signs(columns.load(j)) != 0) last_spoilt = j;
    const int y = j - plane.window.height + 1;
    if (y < 0 || (__ballot_sync(all_lanes, last_spoilt >= y) & lanes_read) == 0) continue;
    for (int64_t sample = own.first; sample < own.first + own.present; ++sample)
      plane.out.row<Half>(tile.y + y)[sample] = window_mean<Half>(problem, plane, sample, tile.y + y);
  }
}

template <int channels>
__global__ void PIXELPROOF_BOUNDS(warp_size, 16)
    blur_halves(const __grid_constant__ BlurProblem problem, const __grid_constant__ Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const int height = plane.window.height;
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const DoubleDivider divide(plane.area());
    const LanePlace own(plane, tiling, tile);
    const LaneColumns columns(plane.in, problem.border, problem.in.alignment == vector_bytes, own.first,
                              tile.y - plane.window.anchor_y, own.rows + height - 1);
    const PrefixSums<channels> prefix;
    double sums[per_lane] = {};
    unsigned spoilt = 0;

    // 1. Sum all but the last row of the first windows.
#pragma unroll 1
    for (int j = 0; j < height + rows_ahead - 1; ++j) columns.prefetch_row(j);
#pragma unroll 1
    for (int j = 0; j < height - 1; ++j) {
      const Halves row = columns.load(j);
      spoilt |= non_finite_signs(row);
      add_row(sums, row, 1);
    }
    Halves entering = columns.load(height - 1);
    auto* to = reinterpret_cast<std::byte*>(plane.out.row<Half>(tile.y) + own.first);
#pragma unroll 1
    for (int y = 0; y < own.rows; ++y, to += plane.out.pitch) {
      // 2. Take a row in, and start the next step's loads.
      spoilt |= non_finite_signs(entering);
      add_row(sums, entering, 1);
      const Halves leaving = columns.load(y);
      entering = columns.load(y + height);
      columns.prefetch_row(y + height + rows_ahead - 1);

      // 3. A window is the difference of two sums along the row. A mean that is no tie misses one by 2^-25 /
      // area, which is more than the ULP that the division may lose.
      prefix.set(sums);
      if (own.present > 0) {
        Halves means;
#pragma unroll
        for (int i = 0; i < per_lane; ++i)
          means.set(i, Half(divide(prefix.at(i + own.right)[lane_rank()] -
                                   prefix.at(i - own.left - channels)[lane_rank()])));
        means.store(reinterpret_cast<Half*>(to), own.present);
      }

      // 4. Let a row out.
      add_row(sums, leaving, -1);
    }
    if (__any_sync(all_lanes, spoilt != 0)) redo_non_finite(problem, tiling, tile, columns);
  });
}

/// Another image's anchor can cost one more.
int lanes_beside_outputs(const BlurProblem& problem) {
  const Window window = problem.window.common;
  const int channels = problem.in.plane_channels();
  return ceil_div(window.anchor_x * channels, per_lane) +
         ceil_div((window.width - 1 - window.anchor_x) * channels, per_lane) +
         (problem.window.varies ? 1 : 0);
}

void run(const BlurProblem& problem, Context& context) {
  const int width = (warp_size - lanes_beside_outputs(problem)) * per_lane;
  const int window_height = problem.window.common.height;
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    const auto kernel = blur_halves<channels.value>;
    const int height = lesser(strip_height(problem.out, width, resident_blocks(context, kernel, warp_size),
                                           greater(4, window_height / 2), 24 + 4 * window_height),
                              tallest_strip);
    const Tiling tiling = Tiling::of_samples(problem.out, width, height);
    launch(context, {tiling.blocks(), warp_size}, kernel, problem, tiling);
  });
}

const Registration warp_running_double(Variant<BlurProblem>{
    .info = {.name = "warp-running-double",
             .idea = "Running sums of halves in one warp's registers, in doubles that hold them exactly.",
             .inputs = "f16, with a window of up to about 90 samples across and 16 rows",
             .takes_f16 = true},
    .accepts =
        [](const BlurProblem& problem) {
          return problem.in.type == Type::f16 && lanes_beside_outputs(problem) <= most_halo_lanes &&
                 problem.window.common.height <= tallest_window && problem.in.widest < 1 << 27;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::warp_running_double_blur
