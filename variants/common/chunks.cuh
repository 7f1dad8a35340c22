// A device-wide count in three steps: each block counts a chunk of items, one block sums the chunks' counts,
// and each item's rank is then its chunk's start plus its place in the chunk.
#pragma once

#include <cub/block/block_scan.cuh>

#include "variants/common/kernel.cuh"

namespace pixelproof {

constexpr int chunk_items = 256;

template <class T>
struct BlockSum {
  T before, total;
};

/// The sum of `value` over the threads before this one, and over the whole block.
template <int threads = chunk_items, class T>
__device__ BlockSum<T> block_sum(T value) {
  using Scan = cub::BlockScan<T, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  __syncthreads();  // The last call's may still be in use.
  BlockSum<T> sum{};
  Scan(storage).ExclusiveSum(value, sum.before, sum.total);
  return sum;
}

/// One block turns `count` counts into starts, and writes their total after them.
template <int threads = chunk_items>
__device__ int64_t counts_to_starts(int64_t* counts, int64_t count) {
  constexpr int per_thread = 8;
  int64_t carried = 0;
  for (int64_t first = 0; first < count; first += threads * per_thread) {
    const int64_t own = first + thread_rank() * per_thread;
    int64_t values[per_thread];
    int64_t own_total = 0;
#pragma unroll
    for (int i = 0; i < per_thread; ++i) own_total += values[i] = own + i < count ? counts[own + i] : 0;
    const BlockSum<int64_t> sum = block_sum<threads>(own_total);
    int64_t start = carried + sum.before;
#pragma unroll
    for (int i = 0; i < per_thread; start += values[i], ++i) {
      if (own + i < count) counts[own + i] = start;
    }
    carried += sum.total;
  }
  if (thread_rank() == 0) counts[count] = carried;
  return carried;
}

/// Calls `visit(chunk, item)` for this block's chunks of `items`, with all its threads, even those past the
/// end.
template <class Visit>
__device__ void for_each_chunk(int64_t items, Visit visit) {
  for (int64_t chunk = blockIdx.x; chunk * chunk_items < items; chunk += gridDim.x)
    visit(chunk, chunk * chunk_items + thread_rank());
}

/// The launch that goes with `for_each_chunk`, for at most this many items.
inline LaunchShape chunk_grid(const Context& context, int64_t items) {
  return {static_cast<unsigned>(lesser<int64_t>(greater<int64_t>(ceil_div(items, chunk_items), 1),
                                                context.multiprocessors() * 8)),
          chunk_items};
}

}  // namespace pixelproof
