#pragma once

#include "variants/common/vectors.cuh"

namespace pixelproof {

/// Each lane has `count` words of a row in turn, and the warp stores the first `bytes` in whole vectors.
template <int warps, int count, bool is_whole = false>
__device__ void store_warp_row(uint8_t* to, const unsigned* words, int bytes) {
  constexpr int vectors = warp_size * count * sizeof(unsigned) / vector_bytes;
  __shared__ uint4 all_staged[warps][vectors + 1];
  uint4* staged = all_staged[warp_rank()];
  __syncwarp();  // The last row may still be in use.
#pragma unroll
  for (int i = 0; i < count; i += 2 - count % 2) {
    unsigned* own = reinterpret_cast<unsigned*>(staged) + lane_rank() * count + i;
    if constexpr (count % 2 == 0) {
      *reinterpret_cast<uint2*>(own) = {words[i], words[i + 1]};
    } else {
      *own = words[i];
    }
  }
  __syncwarp();
  if (!is_whole && (misalignment(to) | bytes % vector_bytes) != 0)
    return team_store<warp_size, vectors>(to, staged, bytes);
#pragma unroll
  for (int first = 0; first < vectors; first += warp_size) {
    if (const int own = first + lane_rank(); own * vector_bytes < bytes)
      reinterpret_cast<uint4*>(to)[own] = staged[own];
  }
}

}  // namespace pixelproof
