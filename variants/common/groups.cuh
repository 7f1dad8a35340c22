// Pointwise kernels: each thread loads several groups of neighbouring samples, and only then works on them.
#pragma once

#include "variants/common/tiling.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

/// `count` samples in registers. One access moves them when the address allows, and otherwise one each.
template <class T, int count>
class Group {
 public:
  /// Only the first `present` samples are touched; the others read as zero.
  __device__ static Group load(const T* address, int present) {
    Group group;
    if (present == count && is_aligned(address)) {
      group = load_aligned(address);
    } else {
#pragma unroll
      for (int i = 0; i < count; ++i) group.set(i, i < present ? address[i] : T{});
    }
    return group;
  }

  __device__ static Group load_aligned(const T* address) {
    Group group;
    group.words_ = *reinterpret_cast<const Words*>(address);
    return group;
  }
  __device__ void store_aligned(T* address) const { *reinterpret_cast<Words*>(address) = words_; }

  __device__ void store(T* address, int present) const {
    if (present == count && is_aligned(address)) {
      store_aligned(address);
    } else {
#pragma unroll
      for (int i = 0; i < count; ++i) {
        if (i < present) address[i] = (*this)[i];
      }
    }
  }

  __device__ T operator[](int i) const {
    if constexpr (sizeof(T) == 1) return from_bits<T>(__byte_perm(word(i / 4), 0, 0x4440 + i % 4));
    return from_bits<T>(word(i / per_word) >> 32 / per_word * (i % per_word));
  }

  /// Each sample may be set once.
  __device__ void set(int i, T value) {
    word(i / per_word) |= unsigned{bits_of(value)} << 32 / per_word * (i % per_word);
  }

  [[nodiscard]] __device__ unsigned word(int i) const { return words_.each[i]; }
  __device__ unsigned& word(int i) { return words_.each[i]; }

 private:
  static constexpr int per_word = 4 / sizeof(T);
  struct alignas(count * sizeof(T)) Words {
    unsigned each[count / per_word];
  };

  __device__ static bool is_aligned(const T* address) {
    return reinterpret_cast<std::uintptr_t>(address) % sizeof(Words) == 0;
  }

  Words words_{};
};

/// Tiles of `groups_per_thread` groups of `group` columns for each thread.
template <int group, int groups_per_thread>
struct GroupTiling : Tiling {
  static constexpr int groups = groups_per_thread * usual_threads;

  GroupTiling(const Batch& batch, int planes, int columns_per_pixel)
      : GroupTiling(batch, planes, columns_per_pixel,
                    fitting_width(ceil_div(int64_t{batch.widest} * columns_per_pixel, group), groups)) {}

  [[nodiscard]] LaunchShape shape() const { return {blocks(), usual_threads}; }

  /// Calls `load(x, y, present)` for each of the thread's groups, and then `store(x, y, present, loaded)`.
  template <class Load, class Store>
  __device__ void for_each_group(int64_t columns, int rows, Load load, Store store) const {
    for_each(columns, rows, [&](Tile tile) {
      const auto columns_left = static_cast<int>(lesser<int64_t>(columns - tile.x, width()));
      const auto rows_left = static_cast<int>(rows - tile.y);
      const auto visit = [&](int own, auto action) {
        const int rank = thread_rank() + own * usual_threads;
        const int x = (rank & ((1 << across_bits_) - 1)) * group;
        const int y = rank >> across_bits_;
        if (x < columns_left && y < rows_left)
          action(tile.x + x, static_cast<int>(tile.y) + y, lesser(columns_left - x, group));
      };
      decltype(load(0, 0, 0)) loaded[groups_per_thread]{};
#pragma unroll
      for (int own = 0; own < groups_per_thread; ++own)
        visit(own, [&](int64_t x, int y, int present) { loaded[own] = load(x, y, present); });
#pragma unroll
      for (int own = 0; own < groups_per_thread; ++own)
        visit(own, [&](int64_t x, int y, int present) { store(x, y, present, loaded[own]); });
    });
  }

 private:
  GroupTiling(const Batch& batch, int planes, int columns_per_pixel, int across)
      : Tiling(batch, planes, columns_per_pixel, across * group, groups / across),
        across_bits_(std::countr_zero<unsigned>(across)) {}

  int across_bits_;
};

/// Whether a batch is one aligned array of interleaved pixels.
inline bool is_flat(const Batch& batch) {
  const int64_t row_bytes = int64_t{batch.widest} * batch.channels * size_of(batch.type);
  return batch.ragged == nullptr && batch.layout == Layout::interleaved &&
         misalignment(batch.first.data) == 0 && (batch.tallest == 1 || batch.first.row_pitch == row_bytes) &&
         (batch.images == 1 || batch.image_pitch == row_bytes * batch.tallest);
}

/// Where every batch has packed rows, makes each plane one long row, so that an odd width misaligns nothing.
template <class... Batches>
void join_rows(Batches&... batches) {
  const auto joinable = [](const Batch& batch) {
    const Plane plane = batch.host_plane(0);
    return batch.ragged == nullptr && plane.pitch == plane.row_samples() * size_of(batch.type) &&
           int64_t{plane.width} * plane.height <= INT32_MAX;
  };
  const auto join = [](Batch& batch) {
    batch.first.row_pitch *= batch.first.height;
    batch.widest = batch.first.width *= batch.first.height;
    batch.tallest = batch.first.height = 1;
  };
  if ((joinable(batches) && ...)) (join(batches), ...);
}

}  // namespace pixelproof
