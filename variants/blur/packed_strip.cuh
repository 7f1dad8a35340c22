// One warp walks down a strip of 512 bytes, 16 to a lane, with no barrier and no scratch memory.
//
//     lane           0        1        2             31
//     column sums  |------|------|------| ... |------|
//     one window       -[=========]+                      - the column that leaves, + the one that enters
//
// Each window's sum is its left neighbour's with those two changes: a prefix sum over the lanes.
#pragma once

#include "variants/blur/mean.cuh"
#include "variants/blur/packed_columns.cuh"

namespace pixelproof {

constexpr int most_halo_lanes = 24;

/// The lanes that a strip spends beside its outputs. Another image's anchor can cost one more.
inline int halo_lanes(const BlurProblem& problem) {
  const Window window = problem.window.common;
  const int pixel_bytes = problem.in.plane_channels() * size_of(problem.in.type);
  return ceil_div(window.anchor_x * pixel_bytes, vector_bytes) +
         ceil_div((window.width - 1 - window.anchor_x) * pixel_bytes, vector_bytes) +
         (problem.window.varies ? 1 : 0);
}

/// The sums of a lane's windows, plus `bias`, from each one's last column and the column before its first.
template <int channels, class Reader, int count>
__device__ void window_sums(Reader last_columns, Reader columns_before, unsigned bias,
                            unsigned (&sums)[count]) {
  unsigned entering[words_per_lane];
  unsigned leaving[words_per_lane];
  last_columns.read(entering);
  columns_before.read(leaving);

  unsigned totals[channels] = {};
#pragma unroll
  for (int i = 0; i < count; ++i) {
    unsigned& total = totals[i % channels];
    if constexpr (count == words_per_lane) {
      total += entering[i] - leaving[i];
    } else {
      const int half = 8 * (i % 2);
      total = dot_halves(leaving[i / 2], 0xffU << half, dot_halves(entering[i / 2], 1U << half, total));
    }
    sums[i] = total;
  }

  unsigned through[channels];
#pragma unroll
  for (int c = 0; c < channels; ++c) through[c] = totals[c];
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    unsigned before[channels];
    // With three channels, each lane starts at another channel than the last.
#pragma unroll
    for (int c = 0; c < channels; ++c) {
      before[c] = __shfl_up_sync(all_lanes, through[(c + distance * count) % channels], distance);
    }
#pragma unroll
    for (int c = 0; c < channels; ++c) through[c] += lane_rank() >= distance ? before[c] : 0;
  }
#pragma unroll
  for (int i = 0; i < count; ++i) sums[i] += through[i % channels] - totals[i % channels] + bias;
}

/// `Means` names the samples' `Bits`, and turns a lane's biased window sums into a vector of output.
template <class Means, int channels, bool aligned>
__global__ void PIXELPROOF_BOUNDS(warp_size, 24) blur_packed(BlurProblem problem, Tiling tiling) {
  using Bits = Means::Bits;
  constexpr int per_lane = samples_per_lane<Bits>;
  __shared__ PackedRow<Bits> row;
  __shared__ uint4 staged[warp_size + 1];
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const Window window = plane.window;
  const Means means_of(problem, plane.area());
  const int right = (window.width - 1 - window.anchor_x) * channels;
  const int left_lanes = ceil_div(window.anchor_x * channels, per_lane);
  const int right_lanes = ceil_div(right, per_lane);
  // A lane computes the outputs whose windows end among its own columns, or just before them.
  const int output_at = (lane_rank() - left_lanes - right_lanes) * per_lane;
  const int last_column = right - right_lanes * per_lane;
  const auto last_columns = row.reader(last_column);
  const auto columns_before = row.reader(last_column - window.width * channels);

  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const auto outputs = static_cast<int>(lesser<int64_t>(tiling.width(), plane.out.row_samples() - tile.x));
    const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), plane.out.height - tile.y));
    const int first_output = left_lanes * per_lane;
    PackedColumns<Bits, aligned> columns(row, plane.in, problem.border, tile.x - first_output,
                                         first_output - window.anchor_x * channels,
                                         first_output + outputs + right, means_of.sign_bit());
    auto* out = reinterpret_cast<uint8_t*>(plane.out.row<Bits>(tile.y) + tile.x);
    columns.slide(tile.y - window.anchor_y, window.height, rows, [&] {
      unsigned sums[per_lane];
      window_sums<channels>(last_columns, columns_before, means_of.bias(), sums);
      const uint4 means = means_of(sums);
      const bool has_outputs = output_at >= 0 && output_at < outputs;
      if (aligned && outputs % per_lane == 0) {
        if (has_outputs) *reinterpret_cast<uint4*>(out + output_at * int{sizeof(Bits)}) = means;
      } else {
        if (has_outputs) staged[output_at / per_lane] = means;
        __syncwarp();
        warp_store(out, staged, outputs * sizeof(Bits));
      }
      out += plane.out.pitch;
    });
  });
}

template <class Means>
void run_packed_strips(const BlurProblem& problem, Context& context) {
  const int width = (warp_size - halo_lanes(problem)) * samples_per_lane<typename Means::Bits>;
  const int window_height = problem.window.common.height;
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    const bool aligned = problem.in.alignment == vector_bytes && problem.out.alignment == vector_bytes;
    const auto kernel =
        aligned ? blur_packed<Means, channels.value, true> : blur_packed<Means, channels.value, false>;
    // Each tile first reads a window's height of rows for nothing, so tall windows want tall tiles.
    const int height = strip_height(problem.out, width, resident_blocks(context, kernel, warp_size),
                                    greater(4, window_height / 2), 12 + 3 * window_height);
    const Tiling tiling = Tiling::of_samples(problem.out, width, height);
    launch(context, {tiling.blocks(), warp_size}, kernel, problem, tiling);
  });
}

}  // namespace pixelproof
