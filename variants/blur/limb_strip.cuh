// The exact means of small windows of floats, at a cost that does not depend on the samples. A warp walks
// down 32 pixels of one channel. Each lane keeps its column's sum in doubles, and shuffles add the columns.
// An `f32` needs six:
//
//     limb     5         4         3         2         1         0
//     unit   2^86      2^39      2^-8     2^-55    2^-102    2^-149
#pragma once

#include "variants/blur/float_parts.cuh"
#include "variants/common/window.cuh"

namespace pixelproof {

constexpr int widest_limb_window = 9;

/// A sample leaves at most 2^46 units in a limb, so the sum of up to 127 never rounds.
template <class T>
class LimbSum {
 public:
  /// What is not finite counts as 0.
  template <int sign>
  __device__ void add(float sample) {
    double rest = isfinite(sample) ? sample : 0.0F;
#pragma unroll
    for (int limb = limb_count - 1; limb > 0; --limb) {
      const double part = (rest + rounder_of(limb)) - rounder_of(limb);
      limbs_[limb] = sign > 0 ? limbs_[limb] + part : limbs_[limb] - part;
      rest -= part;
    }
    limbs_[0] = sign > 0 ? limbs_[0] + rest : limbs_[0] - rest;
  }

  /// The sum over `lanes` lanes from this one on. Shuffles by a known distance take half the instructions.
  template <int least = 1, int most = widest_limb_window>
  [[nodiscard]] __device__ LimbSum across(int lanes) const {
    if constexpr (least == most) {
      return by_doubling<least>();
    } else {
      constexpr int middle = (least + most) / 2;
      return lanes <= middle ? across<least, middle>(lanes) : across<middle + 1, most>(lanes);
    }
  }

  [[nodiscard]] __device__ T mean(const DoubleDivider& divide) const {
    JoinedParts parts(limbs_[0]);
#pragma unroll
    for (int limb = 1; limb < limb_count; ++limb) parts.add(limbs_[limb], rounder_of(limb));
    return static_cast<T>(divide(parts.sum()));
  }

 private:
  /// An `f16` is a multiple of 2^-24 below 2^16.
  static constexpr int limb_count = std::is_same_v<T, float> ? 6 : 1;

  __device__ static double rounder_of(int limb) { return rounder_to(-149 + 47 * limb); }

  template <int lanes>
  [[nodiscard]] __device__ LimbSum by_doubling() const {
    if constexpr (lanes == 1) {
      return *this;
    } else if constexpr (lanes % 2 == 1) {
      return by_doubling<lanes - 1>().plus_later(*this, lanes - 1);
    } else {
      const LimbSum half = by_doubling<lanes / 2>();
      return half.plus_later(half, lanes / 2);
    }
  }

  [[nodiscard]] __device__ LimbSum plus_later(const LimbSum& other, int distance) const {
    LimbSum sum;
#pragma unroll
    for (int limb = 0; limb < limb_count; ++limb) {
      const int low = __shfl_down_sync(all_lanes, __double2loint(other.limbs_[limb]), distance);
      const int high = __shfl_down_sync(all_lanes, __double2hiint(other.limbs_[limb]), distance);
      sum.limbs_[limb] = limbs_[limb] + __hiloint2double(high, low);
    }
    return sum;
  }

  double limbs_[limb_count] = {};
};

/// The whole warp calls this. Lane l finds the means l pixels after lane 0's, in the column of `own`. `rows`
/// has a bit for each row from there down that is wanted. `sources` has the input's rows, or null for the
/// constant, from the top of the first window to one below the last.
template <class T>
__device__ void walk_limbs(const WindowedPlane& plane, const BorderRule& border, Tile own, bool has_output,
                           uint64_t rows, const T* const* sources) {
  const Window window = plane.window;
  const Column<T> column(plane.in, border, own.x - window.anchor_x * plane.in.channels);
  const T constant = column[outside];
  const int64_t place = column.is_constant() ? 0 : column.top() - plane.in.row<T>(0);
  const auto sample = [&](int y) -> float {
    const T* row = sources[y];
    return row == nullptr || column.is_constant() ? constant : load_global(row + place);
  };
  const DoubleDivider divide(plane.area());
#pragma unroll 1
  while (rows != 0) {
    // 1. Take the next run of wanted rows.
    const int first = __ffsll(static_cast<long long>(rows)) - 1;
    const uint64_t later = rows & (rows + (uint64_t{1} << first));
    const int end = first + __popcll(rows ^ later);
    rows = later;
    // 2. Sum all but the last row of its first windows.
    LimbSum<T> sum;
    unsigned infinities = 0;
    float entering = sample(first);
#pragma unroll 1
    for (int y = first + 1; y < first + window.height; ++y) {
      const float next = sample(y);
      sum.template add<1>(entering), infinities += infinities_in(entering);
      entering = next;
    }
    // 3. Slide.
    auto* to = reinterpret_cast<std::byte*>(plane.out.row<T>(own.y + first) + own.x);
#pragma unroll 1
    for (int y = first; y < end; ++y, to += plane.out.pitch) {
      const float leaving = sample(y);
      const float next = sample(y + window.height);
      sum.template add<1>(entering);
      T mean = sum.across(window.width).mean(divide);
      if (__any_sync(all_lanes, infinities != 0 || !isfinite(entering))) {
        infinities += infinities_in(entering);
        unsigned count = 0;
#pragma unroll 1
        for (int i = 0; i < window.width; ++i) count += __shfl_down_sync(all_lanes, infinities, i);
        if (count != 0) mean = mean_of_infinities<T>(count);
        infinities -= infinities_in(leaving);
      }
      if (has_output) *reinterpret_cast<T*>(to) = mean;
      sum.template add<-1>(leaving);
      entering = next;
    }
  }
}

}  // namespace pixelproof
