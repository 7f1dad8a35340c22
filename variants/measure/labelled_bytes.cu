// Each thread walks down its band of a tile, patch by patch, and takes every channel. A word holds one
// channel of a patch's row, so four samples are masked and added at once.
//
//     labels    7  7  0  9
//     mask     ff ff 00 00      of label 7
//     words     r  r  r  r      g  g  g  g      b  b  b  b
#include "variants/measure/limb_table.cuh"

namespace pixelproof {
namespace bytes_measure {
namespace {

constexpr int most_channels = 4;
constexpr int table_words = 11 << 10;

struct BytePatch {
  /// Beyond the image, where no label is, the bytes are any.
  __device__ BytePatch(const Batch& in, const ImageRecord& image, const std::byte* corner, int columns,
                       int rows_left) {
    const int step = in.plane_channels();
    const int64_t word_pitch = step == 1 ? image.plane_pitch : sizeof(unsigned);
    const auto load_each = [&](auto load) {
#pragma unroll
      for (int i = 0; i < most_channels; ++i, corner += word_pitch) {
        if (i >= in.channels) break;
        const std::byte* word = corner;
#pragma unroll
        for (int y = 0; y < patch_side; word += ++y < rows_left ? image.row_pitch : 0)
          rows[y][i] = load(word, step == 1 ? columns : columns * step - 4 * i);
      }
    };
    if (in.alignment >= patch_side && columns == patch_side) {
      load_each([](const std::byte* word, int /*present*/) {
        return load_once(reinterpret_cast<const unsigned*>(word));
      });
    } else {
      load_each([](const std::byte* word, int present) {
        unsigned bytes = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i)
          bytes += (i < present ? load_once(reinterpret_cast<const uint8_t*>(word) + i) : 0U) << 8 * i;
        return bytes;
      });
    }
    if (step == 2) {
      for (auto& row : rows) transpose_bytes({row[0], row[0] >> 16, row[1], row[1] >> 16}, row);
    } else if (step == 3) {
      for (auto& row : rows)
        transpose_bytes(
            {row[0], __funnelshift_r(row[0], row[1], 24), __funnelshift_r(row[1], row[2], 16), row[2] >> 8},
            row);
    } else if (step == 4) {
      for (auto& row : rows) transpose_bytes({row[0], row[1], row[2], row[3]}, row);
    }
  }

  unsigned rows[patch_side][most_channels]{};
};

/// Of up to 2^15 pixels of one label. In a pair of bytes, the upper decides which pair is the greater.
struct ByteSums {
  struct Channel {
    unsigned least = ~0U, greatest = 0, sum = 0, squares = 0;
  };

  __device__ void add(const Patch& patch, const BytePatch& bytes, int channels) {
    unsigned masks[patch_side] = {};
#pragma unroll
    for (int i = 0; i < patch_pixels; ++i) {
      if (patch.labels[i] == label) masks[i / patch_side] += 0xffU << 8 * (i % patch_side);
    }
#pragma unroll
    for (const unsigned mask : masks) bits += __popc(mask);
#pragma unroll
    for (int channel = 0; channel < most_channels; ++channel) {
      if (channel >= channels) break;
      Channel& own = each[channel];
#pragma unroll
      for (int y = 0; y < patch_side; ++y) {
        const unsigned or_zeros = bytes.rows[y][channel] & masks[y];
        const unsigned or_ones = bytes.rows[y][channel] | ~masks[y];
        own = {__vimin3_u16x2(own.least, or_ones, or_ones << 8),
               __vimax3_u16x2(own.greatest, or_zeros, or_zeros << 8), __dp4a(or_zeros, 0x01010101U, own.sum),
               __dp4a(or_zeros, or_zeros, own.squares)};
      }
    }
  }

  __device__ bool try_to_add(const ByteSums& more) {
    bits += more.bits;
#pragma unroll
    for (int channel = 0; channel < most_channels; ++channel) {
      Channel& own = each[channel];
      const Channel& other = more.each[channel];
      own = {__vminu2(own.least, other.least), __vmaxu2(own.greatest, other.greatest), own.sum + other.sum,
             own.squares + other.squares};
    }
    return true;
  }

  /// Leaves the channels in any state.
  __device__ void move_to(const LimbTable<table_words>& table, const MeasureProblem& problem) {
#pragma unroll 1
    for (int channel = 0; channel < problem.in.channels && bits != 0; ++channel) {
      const Channel own = each[0];
      each[0] = each[1], each[1] = each[2], each[2] = each[3];
      table.insert(IntegerSums<true>{label,
                                     bits / 8,
                                     static_cast<int>(lesser(own.least, own.least << 16) >> 24),
                                     static_cast<int>(greater(own.greatest, own.greatest << 16) >> 24),
                                     {own.sum, problem.variance ? own.squares : 0}},
                   channel);
    }
  }

  unsigned label = 0;
  unsigned bits = 0;  ///< Eight for each pixel.
  Channel each[most_channels]{};
};

__global__ void PIXELPROOF_BOUNDS(usual_threads, 3)
    add_bytes(const __grid_constant__ Measuring measuring, const __grid_constant__ PatchPlan plan) {
  if (!measuring.start_chained_pass()) return;
  const MeasureProblem& problem = measuring.problem;
  const int image = plan.tiling.plane();
  const ImageRecord in = problem.in.image(image);
  const int channels = problem.in.channels;
  const int step = problem.in.plane_channels();
  plan.tiling.for_each(in.width, in.height, [&](Tile tile) {
    const LimbTable<table_words> table(measuring, plan, image, 0);
    const Band band = plan.tiling.band(in.width, in.height, tile);
    BandLabels labels(problem, image, tile.x + band.x, tile.y + band.top);
    const std::byte* corner = in.data + (tile.y + band.top) * in.row_pitch + (tile.x + band.x) * step;
    ByteSums held;
    band.for_each_patch([&](int rows_left) {
      const Patch patch = labels.next(band.columns, rows_left);
      const BytePatch bytes(problem.in, in, corner, band.columns, rows_left);
      corner += patch_side * in.row_pitch;
      for (unsigned label = patch.next_after(0); measuring.checked(label) != 0;
           label = patch.next_after(label)) {
        if (label != held.label) held.move_to(table, problem), held = {label};
        held.add(patch, bytes, channels);
      }
    });
    gather_in_warp(held, 1);
    held.move_to(table, problem);
    table.finish();
  });
  wait_for_earlier_kernels();
}

}  // namespace
}  // namespace bytes_measure

void add_bytes_by_patches(const Measuring& measuring, Context& context) {
  using namespace bytes_measure;
  const auto plan = PatchPlan::of(measuring.problem, measuring.problem.in.channels, table_words,
                                  resident_blocks(context, add_bytes, usual_threads));
  launch_chained(context, {plan.tiling.blocks(), usual_threads}, add_bytes, measuring, plan);
}

}  // namespace pixelproof
