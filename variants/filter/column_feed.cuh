// A thread's column of a plane, with its border, in groups of rows. Each group is in flight while the one
// before it is used, and is in the cache two groups earlier.
#pragma once

#include <utility>

#include "variants/common/tiling.cuh"
#include "variants/filter/any_column.cuh"

namespace pixelproof {

/// A whole warp uses it together.
template <int rows, class Known>
class ColumnFeed {
 public:
  /// It has so many groups from `start`, whose x counts samples.
  __device__ ColumnFeed(const Plane& in, const BorderRule& border, int sample_bytes, Tile start, int groups)
      : in_(in),
        mode_(border.mode),
        sample_bytes_(sample_bytes),
        column_(in, border, sample_bytes, start.x),
        next_(start.y),
        left_(groups) {
#pragma unroll
    for (unsigned& sample : samples_) sample = column_.constant;
    advance();
    prefetch_group(0);
  }

  /// Each is in the low bits of its word.
  [[nodiscard]] __device__ auto samples() const -> const unsigned (&)[rows] { return samples_; }

  __device__ void advance() {
    if (left_ == 0) return;
    if (next_ >= 0 && next_ <= in_.height - rows) [[likely]] {
      const std::byte* from = column_.top + static_cast<unsigned>(next_) * in_.pitch;
      if (column_.top != nullptr)
        load([&](int /*row*/) { return std::exchange(from, from + in_.pitch); },
             [](int /*row*/) { return true; });
    } else {
      const int own = border_index(next_ + lane_rank() % rows, in_.height, mode_);
      int sources[rows];
#pragma unroll
      for (int row = 0; row < rows; ++row)
        sources[row] = __shfl_sync(all_lanes, own, row), samples_[row] = column_.constant;
      load([&](int row) { return column_.top + sources[row] * in_.pitch; },
           [&](int row) { return column_.top != nullptr && sources[row] != outside; });
    }
    next_ += rows, --left_;
    prefetch_group(1);
  }

 private:
  template <class AddressOf, class IsInside>
  __device__ void load(AddressOf address_of, IsInside is_inside) {
    on_bits_of_size<Known>(sample_bytes_, [&]<class Bits>(Bits) {
#pragma unroll
      for (int row = 0; row < rows; ++row) {
        if (is_inside(row)) samples_[row] = load_global(reinterpret_cast<const Bits*>(address_of(row)));
      }
    });
  }

  /// Neighbouring lanes take one row each.
  __device__ void prefetch_group(int ahead) const {
    const unsigned y = static_cast<unsigned>(next_) + ahead * rows + threadIdx.x % rows;
    if (ahead < left_ && y < static_cast<unsigned>(in_.height) && column_.top != nullptr)
      prefetch(column_.top + y * in_.pitch);
  }

  const Plane& in_;
  BorderMode mode_;
  int sample_bytes_;
  AnyColumn column_;
  int64_t next_;
  int left_;
  unsigned samples_[rows];
};

}  // namespace pixelproof
