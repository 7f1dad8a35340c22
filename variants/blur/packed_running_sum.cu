// One warp walks down a strip of 512 samples, 16 to a lane, with no barrier and no scratch memory.
//
// Column sums are at most 255 x 255, so a register holds two. Along the row, each window's sum is its left
// neighbour's, plus the column that enters, minus the one that leaves: a prefix sum over the lanes.
#include "variants/blur/mean.cuh"
#include "variants/blur/packed_columns.cuh"
#include "variants/common/byte_divider.cuh"

namespace pixelproof {
namespace {

constexpr int most_halo_lanes = 24;

__host__ __device__ int lanes_for(int pixels, int channels) {
  return ceil_div(pixels * channels, vector_bytes);
}

/// The lanes that a strip spends beside its outputs. Another image's anchor can cost one more.
int halo_lanes(const BlurProblem& problem) {
  const Window window = problem.window.common;
  const int channels = problem.in.plane_channels();
  return lanes_for(window.anchor_x, channels) + lanes_for(window.width - 1 - window.anchor_x, channels) +
         (problem.window.varies ? 1 : 0);
}

/// The sums of 16 windows, plus `bias`, from each one's last column and the column before its first.
template <int channels>
__device__ void window_sums(PackedRow::Reader last_columns, PackedRow::Reader columns_before, unsigned bias,
                            unsigned (&sums)[vector_bytes]) {
  unsigned entering[pairs_per_lane];
  unsigned leaving[pairs_per_lane];
  last_columns.read(entering);
  columns_before.read(leaving);

  unsigned totals[channels] = {};
#pragma unroll
  for (int i = 0; i < vector_bytes; ++i) {
    const int half = 8 * (i % 2);
    unsigned& total = totals[i % channels];
    total = dot_halves(leaving[i / 2], 0xffU << half, dot_halves(entering[i / 2], 1U << half, total));
    sums[i] = total;
  }

  unsigned through[channels];
#pragma unroll
  for (int c = 0; c < channels; ++c) through[c] = totals[c];
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    unsigned before[channels];
    // With three channels, each lane starts one channel later than the last.
#pragma unroll
    for (int c = 0; c < channels; ++c) {
      before[c] = __shfl_up_sync(all_lanes, through[(c + distance * vector_bytes) % channels], distance);
    }
#pragma unroll
    for (int c = 0; c < channels; ++c) through[c] += lane_rank() >= distance ? before[c] : 0;
  }
#pragma unroll
  for (int i = 0; i < vector_bytes; ++i) sums[i] += through[i % channels] - totals[i % channels] + bias;
}

template <int channels, bool aligned>
__global__ void __launch_bounds__(warp_size, 24) blur_packed(BlurProblem problem, Tiling tiling) {
  __shared__ PackedRow row;
  __shared__ uint4 staged[warp_size + 1];
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const Window window = plane.window;
  const ByteDivider divider(plane.area(), problem.rounding);
  const int right = (window.width - 1 - window.anchor_x) * channels;
  const int left_lanes = lanes_for(window.anchor_x, channels);
  const int right_lanes = lanes_for(right, 1);
  // A lane computes the outputs whose windows end among its own columns, or just before them.
  const int output_at = (lane_rank() - left_lanes - right_lanes) * vector_bytes;
  const int last_column = right - right_lanes * vector_bytes;
  const PackedRow::Reader last_columns = row.reader(last_column);
  const PackedRow::Reader columns_before = row.reader(last_column - window.width * channels);

  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const auto outputs = static_cast<int>(lesser<int64_t>(tiling.width(), plane.out.row_samples() - tile.x));
    const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), plane.out.height - tile.y));
    const int first_output = left_lanes * vector_bytes;
    PackedColumns<aligned> columns(row, plane.in, problem.border, tile.x - first_output,
                                   first_output - window.anchor_x * channels, first_output + outputs + right);
    uint8_t* out = plane.out.row<uint8_t>(tile.y) + tile.x;
    columns.slide(tile.y - window.anchor_y, window.height, rows, [&] {
      unsigned sums[vector_bytes];
      window_sums<channels>(last_columns, columns_before, divider.bias(), sums);
      divider.divide(sums);
      const uint4 means = gather_bytes(sums, divider.quotient_byte());
      const bool has_outputs = output_at >= 0 && output_at < outputs;
      if (aligned && outputs % vector_bytes == 0) {
        if (has_outputs) *reinterpret_cast<uint4*>(out + output_at) = means;
      } else {
        if (has_outputs) staged[output_at / vector_bytes] = means;
        __syncwarp();
        warp_store(out, staged, outputs);
      }
      out += plane.out.pitch;
    });
  });
}

void run(const BlurProblem& problem, Context& context) {
  const int width = (warp_size - halo_lanes(problem)) * vector_bytes;
  const int window_height = problem.window.common.height;
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    const bool aligned = problem.in.alignment == vector_bytes && problem.out.alignment == vector_bytes;
    const auto kernel = aligned ? blur_packed<channels.value, true> : blur_packed<channels.value, false>;
    // Each tile first reads a window's height of rows for nothing, so tall windows want tall tiles.
    const int height = strip_height(problem.out, width, resident_blocks(context, kernel, warp_size),
                                    greater(4, window_height / 2), 12 + 3 * window_height);
    const Tiling tiling = Tiling::of_samples(problem.out, width, height);
    launch(context, {tiling.blocks(), warp_size}, kernel, problem, tiling);
  });
}

const Registration packed_running_sum(Variant<BlurProblem>{
    .info = {.name = "packed-running-sum",
             .idea =
                 "Running sums as 16-bit pairs in registers, 16 bytes a lane, and one multiply to divide.",
             .inputs = "u8, with a window of up to about 370 samples across"},
    .accepts =
        [](const BlurProblem& problem) {
          return problem.in.type == Type::u8 && halo_lanes(problem) <= most_halo_lanes;
        },
    .priority = [](const BlurProblem&) { return 40; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof
