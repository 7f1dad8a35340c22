// One kernel turns the items that are present into a table's rows, in order. Each block counts a range of
// items, and waits only for the counts of the blocks before it, which started earlier.
#pragma once

#include <cuda/atomic>

#include "variants/common/chunks.cuh"

namespace pixelproof {

inline int most_packing_blocks(const Context& context) { return 4 * context.multiprocessors(); }

inline LaunchShape packing_grid(const Context& context, int64_t most_items) {
  return {static_cast<unsigned>(lesser<int64_t>(most_items / chunk_items + 1, most_packing_blocks(context))),
          chunk_items};
}

/// The sum of earlier blocks' `own`, over all their threads. `counts` start as zeros.
__device__ inline int64_t sum_in_earlier_blocks(int64_t own, int64_t* counts) {
  using Count = cuda::atomic_ref<int64_t, cuda::thread_scope_device>;
  const int64_t total = block_sum(own).total;
  if (thread_rank() == 0) Count(counts[blockIdx.x]).store(total + 1, cuda::memory_order_relaxed);
  int64_t before = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += chunk_items) {
    int64_t count = 0;
    while (count == 0) count = Count(counts[block]).load(cuda::memory_order_relaxed);
    before += count - 1;
  }
  return block_sum(before).total;
}

/// With no `counts`, every item is present, and may lie in its own row. Returns the number of rows to one
/// thread, and -1 to the others. Rows pass through shared memory, so that a warp's stores are side by side.
template <class Row, class IsPresent, class RowOf>
__device__ int64_t pack_rows(int64_t items, int64_t* counts, Row* rows, int64_t capacity,
                             IsPresent is_present, RowOf row_of) {
  constexpr int row_words = sizeof(Row) / sizeof(int64_t);
  __shared__ int64_t staged[chunk_items][row_words | 1];
  const int64_t each = int64_t{static_cast<unsigned>(items / chunk_items) / gridDim.x + 1} * chunk_items;
  const int64_t first = blockIdx.x * each;
  const int64_t end = lesser(first + each, items);
  if (first >= items && blockIdx.x != 0) return -1;
  int64_t next_row = first;
  if (counts != nullptr && each < items) {
    int present = 0;
#pragma unroll 4
    for (int64_t item = first + thread_rank(); item < end; item += chunk_items)
      present += is_present(item) ? 1 : 0;
    next_row = sum_in_earlier_blocks(present, counts);
  }
#pragma unroll 1
  for (int64_t item = first + thread_rank(); item - thread_rank() < end; item += chunk_items) {
    const bool present = item < end && (counts == nullptr || is_present(item));
    const BlockSum<int> sum = block_sum(present ? 1 : 0);
    const auto fitting =
        static_cast<int>(greater<int64_t>(lesser<int64_t>(capacity - next_row, sum.total), 0));
    if (present && sum.before < fitting) {
      const Row row = row_of(item);
      memcpy(staged[sum.before], &row, sizeof row);
    }
    __syncthreads();
#pragma unroll 1
    for (int word = thread_rank(); word < fitting * row_words; word += chunk_items)
      reinterpret_cast<int64_t*>(rows + next_row)[word] = staged[word / row_words][word % row_words];
    next_row += sum.total;
  }
  return end == items && thread_rank() == 0 ? next_row : -1;
}

}  // namespace pixelproof
