// The exact mean of any floats, at a cost that does not depend on them. A thread sorts its window's samples
// by exponent into doubles in shared memory, each of so few binades that no addition rounds.
//
//     bin   0           1         2               last
//           not finite  largest   |....|   ...    subnormal
#pragma once

#include "variants/blur/float_parts.cuh"
#include "variants/blur/mean.cuh"

namespace pixelproof {

struct BinShape {
  int binades = 29;  ///< With 24 bits of a sample, the window's terms and a carry, they fill 53.
  int last;
  int lanes;  ///< How many threads have bins.

  __host__ __device__ BinShape(Window largest, int threads) {
    while (1 << (29 - binades) < largest.width * largest.height) --binades;
    last = ceil_div(255, binades);
    constexpr int most_doubles = 7168;
    lanes = lesser(threads, most_doubles / (last + 1) / warp_size * warp_size);
  }

  [[nodiscard]] std::size_t bytes() const { return sizeof(double) * lanes * (last + 1); }
};

template <class T>
class BinnedWindow {
 public:
  /// It starts empty. `sample` is the column of its outputs.
  __device__ BinnedWindow(const WindowedPlane& plane, const BorderRule& border, BinShape shape,
                          int64_t sample)
      : plane_(plane),
        border_(border),
        shape_(shape),
        bins_(dynamic_shared<double>() + thread_rank()),
        left_(sample - plane.window.anchor_x * plane.in.channels),
        multiplier_(ceil_div(1 << 16, shape.binades)),
        is_inside_(left_ >= 0 &&
                   left_ + (plane.window.width - 1) * plane.in.channels < plane.in.row_samples()) {
#pragma unroll 1
    for (int bin = 0; bin <= shape.last; ++bin) bins_[bin * shape.lanes] = 0;
  }

  /// Adds, or takes away, the window's part of input row `y`: every `step`-th sample from the `first`.
  template <int sign>
  __device__ void add_row(int64_t y, int first = 0, int step = 1) const {
    const Plane& in = plane_.in;
    const int source = border_index(y, in.height, border_.mode);
    int left = ceil_div(plane_.window.width - first, step);
    if (is_inside_ && source != outside) {
      constexpr int in_flight = 4;
      const T* from = in.row<T>(source) + left_ + first * in.channels;
      const int stride = step * in.channels;
#pragma unroll 1
      for (; left >= in_flight; left -= in_flight) {
        float samples[in_flight];
#pragma unroll
        for (int i = 0; i < in_flight; ++i, from += stride) samples[i] = load_global(from);
#pragma unroll
        for (const float sample : samples) add<sign>(sample);
      }
#pragma unroll 1
      for (; left > 0; --left, from += stride) add<sign>(load_global(from));
      return;
    }
#pragma unroll 1
    for (int i = first; left > 0; --left, i += step)
      add<sign>(Column<T>(in, border_, left_ + i * in.channels)[source]);
  }

  __device__ void prefetch_row(int64_t y) const {
    if (is_inside_ && y >= 0 && y < plane_.in.height) prefetch(plane_.in.row<T>(y) + left_);
  }

  /// Takes in the parts of its window that the next threads hold.
  __device__ void add_team(int team) const {
#pragma unroll 1
    for (int bin = 1; bin <= shape_.last; ++bin) {
#pragma unroll 1
      for (int other = 1; other < team; ++other)
        bins_[bin * shape_.lanes] += bins_[bin * shape_.lanes + other];
    }
  }

  [[nodiscard]] __device__ bool has_met_non_finite() const { return bins_[0] != 0; }

  /// Of the finite samples, as a double on the same side as it of every number of 48 bits.
  [[nodiscard]] __device__ double sum() const {
    const double* bin = bins_ + shape_.last * shape_.lanes;
    JoinedParts parts(*bin);
#pragma unroll 5
    for (int left = shape_.last - 1; left > 0; --left)
      parts.add(*(bin -= shape_.lanes), rounder_to(105 - left * shape_.binades));
    return parts.sum();
  }

 private:
  template <int sign>
  __device__ void add(float sample) const {
    const int exponent = static_cast<int>(__float_as_uint(sample) >> 23 & 0xff);
    bins_[((254 + shape_.binades - exponent) * multiplier_ >> 16) * shape_.lanes] += sign * double{sample};
  }

  const WindowedPlane& plane_;
  const BorderRule& border_;
  BinShape shape_;
  double* bins_;
  int64_t left_;
  int multiplier_;  ///< Divides by the binades: it errs by under 284 / 2^16 < 1 / 29.
  bool is_inside_;
};

}  // namespace pixelproof
