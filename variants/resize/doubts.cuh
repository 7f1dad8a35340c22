// A tile's samples that are in doubt, kept until its walk is over. So lanes redo them side by side, and the
// walk's registers need not outlive a call.
#pragma once

#include "variants/common/kernel.cuh"

namespace pixelproof {

class Doubts {
 public:
  static constexpr int most_rows = 128;

  /// The whole block constructs it, and must meet a barrier before it adds any.
  __device__ Doubts() {
    if (thread_rank() < row_words) shared().whole_rows[thread_rank()] = 0;
    if (thread_rank() == 0) shared().count = 0;
  }

  /// When there is no more room, the whole row is redone.
  __device__ static void add(int row, int sample) {
    const unsigned place = atomicAdd(&shared().count, 1U);
    if (place < capacity) {
      shared().places[place] = sample * most_rows + row;
    } else {
      atomicOr(&shared().whole_rows[row / 32], 1U << row % 32);
    }
  }

  /// Nothing may be added between the barriers around it.
  __device__ static bool overflowed() { return shared().count > capacity; }

  /// For the whole block to call, once it has added all.
  [[nodiscard]] __device__ static bool any() {
    __syncthreads();
    const bool found = shared().count != 0;
    __syncthreads();
    return found;
  }

  /// After `any`, every thread calls `visit(has_one, row, sample)` equally often. Each `team` threads get the
  /// same sample.
  template <int team, class Visit>
  __device__ void for_each(int row_samples, Visit visit) const {
    const int count = static_cast<int>(lesser(shared().count, capacity));
    const int teams = static_cast<int>(blockDim.x) / team;
    const int rows = overflowed() ? most_rows : 0;
    const auto is_whole = [&](int row) { return (shared().whole_rows[row / 32] >> row % 32 & 1) != 0; };
    // Row -1 stands for the list.
#pragma unroll 1
    for (int row = -1; row < rows; ++row) {
      const int end = row < 0 ? count : (is_whole(row) ? row_samples : 0);
#pragma unroll 1
      for (int first = 0; first < end; first += teams) {
        const int own = first + thread_rank() / team;
        const int place =
            row < 0 ? shared().places[lesser(own, end - 1)] : lesser(own, end - 1) * most_rows + row;
        visit(own < end && (row >= 0 || !is_whole(place % most_rows)), place % most_rows, place / most_rows);
      }
    }
    __syncthreads();
  }

 private:
  static constexpr unsigned capacity = 128;
  static constexpr int row_words = most_rows / 32;

  struct Shared {
    unsigned count, whole_rows[row_words];
    int places[capacity];
  };

  __device__ static Shared& shared() {
    __shared__ Shared all;
    return all;
  }
};

}  // namespace pixelproof
