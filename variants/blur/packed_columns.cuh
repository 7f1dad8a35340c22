// Running sums of the columns in 512 bytes of a row, kept by one warp. A sum is twice as wide as its sample.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/common/border.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

constexpr int words_per_lane = vector_bytes / 2;
template <class Bits>
constexpr int samples_per_lane = vector_bytes / sizeof(Bits);

/// One row of column sums in shared memory. A lane's words lie in different lines, so that no access has a
/// bank conflict, and its next lane's words are repeated below them, so that any 9 in a row are at fixed
/// offsets. Zeros come before the first lane, for the windows that start left of the strip.
template <class Bits>
class PackedRow {
  static constexpr int in_pairs = sizeof(Bits) == 1 ? 1 : 0;

 public:
  using Sum = std::conditional_t<in_pairs != 0, std::uint16_t, unsigned>;

  struct Reader {
    const unsigned* first;
    int shift;

    __device__ void read(unsigned (&words)[words_per_lane]) const {
      unsigned low = first[0];
#pragma unroll
      for (int i = 0; i < words_per_lane; ++i) {
        const unsigned high = first[(i + 1) * line_length];
        words[i] = in_pairs != 0 ? __funnelshift_r(low, high, shift) : low;
        low = high;
      }
    }
  };

  /// Reads a lane's worth of sums that start `offset` <= 0 samples from this lane's own.
  __device__ Reader reader(int offset) { return {word(offset >> in_pairs) + lane_rank(), 16 * (offset & 1)}; }

  __device__ void clear() {
    for (int i = lane_rank(); i < 2 * words_per_lane * line_length / 4; i += warp_size)
      reinterpret_cast<uint4*>(words_)[i] = {};
  }

  __device__ void write(const unsigned (&words)[words_per_lane]) {
    unsigned* own = word(0) + lane_rank();
#pragma unroll
    for (int i = 0; i < words_per_lane; ++i)
      own[i * line_length] = own[i * line_length + to_repeat] = words[i];
  }

  __device__ Sum* place_of(int sample) {
    return reinterpret_cast<Sum*>(word(sample >> in_pairs)) + (sample & in_pairs);
  }
  __device__ static void add_at(Sum* place, int change) { place[to_repeat << in_pairs] = *place += change; }

 private:
  static constexpr int line_length = 2 * warp_size;
  static constexpr int to_repeat = words_per_lane * line_length - 1;

  __device__ unsigned* word(int index) {
    return &words_[(index & (words_per_lane - 1)) * line_length + warp_size + (index >> 3)];
  }

  alignas(vector_bytes) unsigned words_[2 * words_per_lane * line_length];
};

/// The sums of vectors stay in registers; those of singles are kept in the shared row.
template <class Bits, bool aligned>
class PackedColumns {
  using Row = PackedRow<Bits>;

 public:
  /// The strip starts at sample `origin` of the plane's rows; its columns `first` to `end` - 1 are needed.
  /// `sign_bit` is 0 for unsigned samples.
  __device__ PackedColumns(Row& row, const Plane& plane, const BorderRule& border, int64_t origin, int first,
                           int end, Bits sign_bit)
      : row_(row),
        plane_(plane),
        border_(border),
        origin_(origin),
        sign_bit_(sign_bit),
        split_(plane.row_samples(), origin, first, end, aligned, samples_per_lane<Bits>) {}

  /// Calls `visit()` `count` times, with the shared row holding the sums of `height` rows: first those from
  /// `top`, and then one lower each time.
  template <class Visit>
  __device__ void slide(int64_t top, int height, int count, Visit visit) {
    __syncwarp();  // The last tile may still be in use.
    row_.clear();
    __syncwarp();
    sum_first_rows(top, height);

    constexpr int ahead = 2;  // Rows to prefetch.
    // Steps whose rows both lie inside the plane follow pointers, with no border to map.
    const auto first_direct = static_cast<int>(greater<int64_t>(-top, 0));
    const auto end_direct =
        static_cast<int>(greater<int64_t>(lesser<int64_t>(plane_.height - height - top, count - 1), 0));
    const auto* single_top = reinterpret_cast<const uint8_t*>(
        lane_rank() < split_.singles() ? single_column(lane_rank()).top() : nullptr);
    const bool has_single = single_top != nullptr;  // A constant column's sum never changes.
    auto* single_sum = row_.place_of(has_single ? split_.single(lane_rank()) : 0);
    const uint8_t* vector_leaving = own_top() + top * plane_.pitch;
    const uint8_t* single_leaving = (has_single ? single_top : own_top()) + top * plane_.pitch;
    const int64_t to_entering = height * plane_.pitch;

#pragma unroll 1
    for (int step = 0;; ++step, vector_leaving += plane_.pitch, single_leaving += plane_.pitch) {
      // The next row's loads are in flight while this one is visited.
      const bool direct = step >= first_direct && step < end_direct;
      uint4 entering{};
      uint4 leaving{};
      Bits single_in = 0;
      Bits single_out = 0;
      if (direct && split_.has_vector()) {
        entering = load(vector_leaving + to_entering);
        leaving = load(vector_leaving);
        if (step + ahead < end_direct) prefetch(vector_leaving + to_entering + ahead * plane_.pitch);
      }
      if (direct && has_single) {
        single_in = load_global(reinterpret_cast<const Bits*>(single_leaving + to_entering));
        single_out = load_global(reinterpret_cast<const Bits*>(single_leaving));
      }
      if (split_.has_vector()) row_.write(sums_);
      __syncwarp();
      visit();
      if (step == count - 1) return;
      __syncwarp();
      add(entering, leaving);
      if (has_single) Row::add_at(single_sum, value_of(single_in) - value_of(single_out));
      if (!direct || split_.singles() > warp_size) step_through_border(top + step, height, direct);
    }
  }

 private:
  /// Whatever the direct loads left out.
  __device__ void step_through_border(int64_t top, int height, bool direct) {
    const int entering = source_row(top + height);
    const int leaving = source_row(top);
    if (!direct && split_.has_vector()) add(load_row(entering), load_row(leaving));
#pragma unroll 1
    for (int index = lane_rank() + (direct ? warp_size : 0); index < split_.singles(); index += warp_size) {
      const Column<Bits> column = single_column(index);
      Row::add_at(row_.place_of(split_.single(index)),
                  value_of(column[entering]) - value_of(column[leaving]));
    }
  }

  __device__ void sum_first_rows(int64_t top, int height) {
    constexpr int in_flight = 4;
    const bool inside = top >= 0 && top + height <= plane_.height;
    const auto row_at = [&](int j) { return inside ? static_cast<int>(top) + j : source_row(top + j); };
#pragma unroll 1
    for (int j = 0; j < height && split_.has_vector(); j += in_flight) {
      uint4 rows[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i) rows[i] = j + i < height ? load_row(row_at(j + i)) : uint4{};
#pragma unroll
      for (const uint4& row : rows) add(row, {});
    }
#pragma unroll 1
    for (int index = lane_rank(); index < split_.singles(); index += warp_size) {
      const Column<Bits> column = single_column(index);
      int sum = 0;
      int j = 0;
      for (Bits rows[8]; inside && !column.is_constant() && j + 8 <= height; j += 8) {
        column.load_rows(top + j, rows);
#pragma unroll
        for (const Bits sample : rows) sum += value_of(sample);
      }
#pragma unroll 1
      for (; j < height; ++j) sum += value_of(column[row_at(j)]);
      Row::add_at(row_.place_of(split_.single(index)), sum);
    }
  }

  [[nodiscard]] __device__ int source_row(int64_t y) const {
    return border_index(y, plane_.height, border_.mode);
  }
  [[nodiscard]] __device__ int64_t own_sample() const {
    return origin_ + lane_rank() * samples_per_lane<Bits>;
  }
  [[nodiscard]] __device__ const uint8_t* own_top() const {
    return plane_.row<uint8_t>(0) + own_sample() * int{sizeof(Bits)};
  }
  [[nodiscard]] __device__ Column<Bits> single_column(int index) const {
    return {plane_, border_, origin_ + split_.single(index)};
  }

  __device__ static uint4 load(const uint8_t* address) {
    return aligned ? __ldg(reinterpret_cast<const uint4*>(address)) : load_unaligned(address);
  }

  [[nodiscard]] __device__ uint4 load_row(int row) const {
    return row == outside ? constant_vector<Bits>(border_, plane_, own_sample())
                          : load(own_top() + row * plane_.pitch);
  }

  [[nodiscard]] __device__ int value_of(Bits sample) const { return (sample ^ sign_bit_) - sign_bit_; }

  /// A borrow between the halves of a pair cancels, because both end up between 0 and 65,535.
  __device__ void add(uint4 entering, uint4 leaving) {
    const unsigned plus[4] = {entering.x, entering.y, entering.z, entering.w};
    const unsigned minus[4] = {leaving.x, leaving.y, leaving.z, leaving.w};
#pragma unroll
    for (int i = 0; i < words_per_lane; ++i) {
      const unsigned spread =
          (sizeof(Bits) == 1 ? 0x4140 : 0x4410) + i % 2 * (sizeof(Bits) == 1 ? 0x202 : 0x22);
      const unsigned signs = sign_bit_ * 0x10001U;
      sums_[i] += __byte_perm(plus[i / 2] ^ signs, 0, spread) - __byte_perm(minus[i / 2] ^ signs, 0, spread);
    }
  }

  Row& row_;
  const Plane& plane_;
  const BorderRule& border_;
  int64_t origin_;
  Bits sign_bit_;
  VectorSplit split_;
  unsigned sums_[words_per_lane] = {};
};

}  // namespace pixelproof
