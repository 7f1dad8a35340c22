// Running sums of 512 columns of bytes, kept by one warp as 16-bit pairs.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/common/border.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

constexpr int pairs_per_lane = vector_bytes / 2;

/// One row of column sums in shared memory. A lane's pairs lie in different lines, so that no access has a bank
/// conflict. Zeros come before the first lane, for the windows that start left of the strip.
class PackedRow {
 public:
  __device__ void clear() {
#pragma unroll
    for (auto& line : lines_) line[lane_rank()] = line[warp_size + lane_rank()] = 0;
  }

  __device__ void write(const unsigned (&pairs)[pairs_per_lane]) {
#pragma unroll
    for (int i = 0; i < pairs_per_lane; ++i) lines_[i][first_lane + lane_rank()] = pairs[i];
  }

  /// The 16 sums that start `offset` <= 0 samples from this lane's own.
  __device__ void read(int offset, unsigned (&pairs)[pairs_per_lane]) {
    unsigned low = pair(offset >> 1)[lane_rank()];
#pragma unroll
    for (int i = 0; i < pairs_per_lane; ++i) {
      const unsigned high = pair((offset >> 1) + i + 1)[lane_rank()];
      pairs[i] = __funnelshift_r(low, high, 16 * (offset & 1));
      low = high;
    }
  }

  __device__ std::uint16_t& sum(int sample) { return reinterpret_cast<std::uint16_t*>(pair(sample >> 1))[sample & 1]; }

 private:
  static constexpr int first_lane = warp_size - 1;

  __device__ unsigned* pair(int index) { return &lines_[index & (pairs_per_lane - 1)][first_lane + (index >> 3)]; }

  unsigned lines_[pairs_per_lane][2 * warp_size];
};

/// Lanes whose 16 columns all lie inside the row load vectors. The other columns that are needed, past the row's
/// ends or just inside them, are dealt out one to a lane and summed in shared memory.
template <int channels, bool aligned>
class PackedColumns {
 public:
  /// The strip starts at sample `origin` of the plane's rows; its columns `first` to `end` - 1 are needed.
  __device__ PackedColumns(PackedRow& row, const Plane& plane, const BorderRule& border, int64_t origin, int first, int end)
      : row_(row), plane_(plane), border_(border), origin_(origin), first_(first) {
    constexpr int margin = aligned ? 0 : vector_bytes;  // An unaligned load reads past both its ends.
    const auto vectors_first = static_cast<int>(greater<int64_t>(margin - origin, 0));
    const int64_t room = (plane.row_samples() - margin - origin) & -vector_bytes;
    const auto vectors_end = static_cast<int>(greater<int64_t>(lesser<int64_t>(room, end + vector_bytes - 1) & -vector_bytes, vectors_first));
    const int own = lane_rank() * vector_bytes;
    loads_vectors_ = own >= vectors_first && own < vectors_end;
    if (loads_vectors_) constants_ = constant_word<channels>(border, plane, origin + own);
    own_ = plane.row<uint8_t>(0) + origin + own;
    singles_before_ = greater(lesser(vectors_first, end) - first, 0);
    singles_resume_ = greater(vectors_end, first);
    singles_ = singles_before_ + greater(end - singles_resume_, 0);
  }

  /// Calls `visit()` `count` times, with the row in shared memory holding the sums of `height` rows: first those
  /// from `top`, and then one lower each time.
  template <class Visit>
  __device__ void slide(int64_t top, int height, int count, int ahead, Visit visit) {
    __syncwarp();  // The last tile may still be in use.
    row_.clear();
    __syncwarp();
    sum_first_rows(top, height);

    const Column<uint8_t> single(plane_, border_, origin_ + single_sample(lane_rank()));
    std::uint16_t& single_sum = row_.sum(lane_rank() < singles_ ? single_sample(lane_rank()) : 0);
    for (int done = 1;; ++done, ++top) {
      // The next row's loads are in flight while this one is visited.
      const int entering_row = source_row(top + height);
      const int leaving_row = source_row(top);
      uint4 entering{};
      uint4 leaving{};
      uint8_t single_entering = 0;
      uint8_t single_leaving = 0;
      if (loads_vectors_) {
        entering = load(entering_row);
        leaving = load(leaving_row);
        if (done + ahead < count && top + height + ahead < plane_.height) prefetch(own_ + (top + height + ahead) * plane_.pitch);
        row_.write(pairs_);
      }
      if (lane_rank() < singles_) {
        single_entering = single[entering_row];
        single_leaving = single[leaving_row];
      }
      __syncwarp();
      visit();
      if (done == count) return;
      __syncwarp();
      add(entering, leaving);
      if (lane_rank() < singles_) single_sum += single_entering - single_leaving;
#pragma unroll 1
      for (int index = warp_size + lane_rank(); index < singles_; index += warp_size) {
        const Column<uint8_t> column(plane_, border_, origin_ + single_sample(index));
        row_.sum(single_sample(index)) += column[entering_row] - column[leaving_row];
      }
    }
  }

 private:
  __device__ void sum_first_rows(int64_t top, int height) {
    constexpr int in_flight = 4;
    if (loads_vectors_) {
#pragma unroll 1
      for (int j = 0; j < height; j += in_flight) {
        uint4 rows[in_flight];
#pragma unroll
        for (int i = 0; i < in_flight; ++i) rows[i] = j + i < height ? load(source_row(top + j + i)) : uint4{};
#pragma unroll
        for (const uint4& row : rows) add(row, {});
      }
    }
#pragma unroll 1
    for (int index = lane_rank(); index < singles_; index += warp_size) {
      const Column<uint8_t> column(plane_, border_, origin_ + single_sample(index));
      int sum = 0;
#pragma unroll 4
      for (int j = 0; j < height; ++j) sum += column[source_row(top + j)];
      row_.sum(single_sample(index)) = static_cast<std::uint16_t>(sum);
    }
  }

  [[nodiscard]] __device__ int source_row(int64_t y) const { return border_index(y, plane_.height, border_.mode); }

  [[nodiscard]] __device__ int single_sample(int index) const {
    return index < singles_before_ ? first_ + index : singles_resume_ + index - singles_before_;
  }

  [[nodiscard]] __device__ uint4 load(int row) const {
    if (row == outside) return constant_bytes<channels>(constants_);
    const uint8_t* address = own_ + row * plane_.pitch;
    return aligned ? __ldg(reinterpret_cast<const uint4*>(address)) : load_unaligned(address);
  }

  /// A borrow between the halves of a pair cancels, because both end up between 0 and 65,535.
  __device__ void add(uint4 entering, uint4 leaving) {
    const unsigned plus[4] = {entering.x, entering.y, entering.z, entering.w};
    const unsigned minus[4] = {leaving.x, leaving.y, leaving.z, leaving.w};
#pragma unroll
    for (int i = 0; i < pairs_per_lane; ++i) {
      const unsigned spread = i % 2 == 0 ? 0x4140 : 0x4342;
      pairs_[i] += __byte_perm(plus[i / 2], 0, spread) - __byte_perm(minus[i / 2], 0, spread);
    }
  }

  PackedRow& row_;
  const Plane& plane_;
  const BorderRule& border_;
  int64_t origin_;
  const uint8_t* own_;
  bool loads_vectors_;
  unsigned constants_ = 0;
  int first_, singles_before_, singles_resume_, singles_;
  unsigned pairs_[pairs_per_lane] = {};
};

}  // namespace pixelproof
