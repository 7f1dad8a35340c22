// The letterbox: every sample of an output that its picture does not cover. A kernel's blocks share it out
// before they resample, which costs no launch, and keeps the memory busy while they start.
#pragma once

#include "variants/common/vectors.cuh"
#include "variants/resize/resizing.cuh"

namespace pixelproof {

/// A warp fills a span of a row with a word that repeats.
__device__ inline void fill_with_word(uint8_t* first, int64_t bytes, unsigned word) {
  const int head = static_cast<int>(lesser<int64_t>(-misalignment(first) & (vector_bytes - 1), bytes));
  const int64_t tail = head + ((bytes - head) & -vector_bytes);
#pragma unroll 1
  for (int64_t byte = head + lane_rank() * vector_bytes; byte < tail; byte += warp_size * vector_bytes)
    *reinterpret_cast<uint4*>(first + byte) = {word, word, word, word};
  const int64_t odd = lane_rank() < vector_bytes ? lane_rank() : tail + lane_rank() - vector_bytes;
  if (odd < (lane_rank() < vector_bytes ? head : bytes)) first[odd] = word >> odd % 4 * 8;
}

/// Likewise with pixels whose channels differ.
__device__ inline void fill_with_pixels(uint8_t* first, int64_t samples, Type type, const unsigned* levels,
                                        int channels) {
  constexpr int lanes = 24;  // Whole pixels, so each lane keeps its channel.
  if (lane_rank() >= lanes) return;
  const unsigned level = levels[lane_rank() - over_channels(lane_rank(), channels) * channels];
  on_bits_of(type, [&]<class Bits>(Bits) {
#pragma unroll 1
    for (int64_t sample = lane_rank(); sample < samples; sample += lanes)
      reinterpret_cast<Bits*>(first)[sample] = level;
  });
}

/// Every thread of the grid calls it. Each image has as many blocks as the others, one after another.
__device__ inline void fill_padding(const Resizing& resizing) {
  if (!resizing.problem.fit) return;
  const Batch& all = resizing.problem.out;
  const unsigned blocks = gridDim.x / all.images;
  const int64_t warps = blockDim.x / warp_size;
  const auto image = static_cast<int>(blockIdx.x / blocks);
  const auto [left, top, width, height] = resizing.plan_in_registers(image).picture;
#pragma unroll 1
  for (int plane = 0; plane < all.planes_per_image(); ++plane) {
    const Plane out = all.plane(image * all.planes_per_image() + plane);
    const unsigned* levels = resizing.padding + plane;
    const unsigned word = levels[0];
    const bool is_one_level = word == levels[out.channels - 1] && word == levels[out.channels / 2] &&
                              word == levels[(out.channels - 1) / 2];
    const int pixel_bytes = out.channels * size_of(all.type);
    // Each row's part to the left of the picture, and then to its right. The other rows are one part.
#pragma unroll 1
    for (int side = 0; side < (width < out.width ? 2 : 1); ++side) {
      const int skipped = width < out.width ? 0 : height;
#pragma unroll 1
      for (int64_t row = blockIdx.x % blocks * warps + warp_rank(); row < out.height - skipped;
           row += blocks * warps) {
        const int64_t y = row < top ? row : row + skipped;
        const bool is_beside = y >= top && y < top + height;
        const int64_t from = side == 0 ? 0 : (is_beside ? left + width : out.width);
        const int64_t pixels = (side == 0 && is_beside ? left : out.width) - from;
        uint8_t* first = out.row<uint8_t>(y) + from * pixel_bytes;
        if (is_one_level) {
          fill_with_word(first, pixels * pixel_bytes, word);
        } else {
          fill_with_pixels(first, pixels * out.channels, all.type, levels, out.channels);
        }
      }
    }
  }
}

}  // namespace pixelproof
