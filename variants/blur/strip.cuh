// A block walks down a strip of columns, several rows a step. Each thread has one column, so any alignment
// and any border cost the same.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/blur/mean.cuh"
#include "variants/common/vectors.cuh"

namespace pixelproof {

/// One access of shared memory moves a column's sums for several rows.
template <class Sum>
struct alignas(vector_bytes) SumVector {
  static constexpr int count = vector_bytes / sizeof(Sum);
  Sum rows[count];
};

constexpr int vectors_per_step = 4;
template <class Sum>
constexpr int rows_per_step = vectors_per_step * SumVector<Sum>::count;

template <class Sum>
__device__ void write_sums(SumVector<Sum>* to, const Sum (&sums)[rows_per_step<Sum>]) {
  constexpr int count = SumVector<Sum>::count;
#pragma unroll
  for (int part = 0; part < vectors_per_step; ++part) {
    SumVector<Sum> vector;
#pragma unroll
    for (int i = 0; i < count; ++i) vector.rows[i] = sums[part * count + i];
    to[part] = vector;
  }
}

/// Calls `visit(row, sum)`.
template <class Sum, class Visit>
__device__ void read_sums(const SumVector<Sum>* from, Visit visit) {
  constexpr int count = SumVector<Sum>::count;
#pragma unroll
  for (int part = 0; part < vectors_per_step; ++part) {
    const SumVector<Sum> vector = from[part];
#pragma unroll
    for (int i = 0; i < count; ++i) visit(part * count + i, vector.rows[i]);
  }
}

template <class T>
__device__ T* moved(T* address, int64_t bytes) {
  auto* result = reinterpret_cast<std::conditional_t<std::is_const_v<T>, const char, char>*>(address) + bytes;
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(result));
#endif
  return reinterpret_cast<T*>(result);
}

/// Such a pitch, in samples, steps a pointer in one instruction and not two.
__device__ inline bool fits_int(int64_t pitch) { return pitch == static_cast<int>(pitch); }

/// With a pitch of 0, it is the column of the usual constant.
static __device__ const unsigned zero_sample = 0;

/// This thread's column of a tile's input. Row 0 is the top of the tile's first windows.
template <class T>
class StripColumn {
 public:
  /// `own` is the place of this thread's first output.
  __device__ StripColumn(const WindowedPlane& plane, const BorderRule& border, Tile own, int output_rows)
      : in_(plane.in),
        mode_(border.mode),
        top_(static_cast<int>(own.y) - plane.window.anchor_y),
        direct_end_(static_cast<int>(lesser<int64_t>(in_.height - int64_t{top_}, INT32_MAX))),
        needed_end_(output_rows + plane.window.height - 1) {
    const Column<T> column(in_, border, own.x - plane.window.anchor_x * in_.channels);
    constant_ = column[outside];
    start_ = column.is_constant() ? zero() : column.top();
    pitch_ = column.is_constant() ? 0 : static_cast<int>(in_.pitch) / int{sizeof(T)};
    if (__any_sync(all_lanes, column.is_constant() && bits_of(constant_) != 0) || !fits_int(in_.pitch))
      direct_end_ = INT32_MIN;
  }

  /// The whole warp calls `visit(reader)`, which may read rows `first` to `end` - 1. `reader(row)` makes a
  /// function that gives that row's sample, then the next one's, for up to 32 rows.
  template <class Visit>
  __device__ void read_rows(int first, int end, Visit visit) const {
    if (first >= -top_ && end <= direct_end_) {
      visit([&](int row) {
        return [this, from = direct(row)]() mutable {
          const T sample = load_global(from);
          from += pitch_;
          return sample;
        };
      });
      return;
    }
    // Each lane takes one row through the border.
    visit([&](int row) {
      const int own = border_index(int64_t{top_} + row + lane_rank(), in_.height, mode_);
      return [this, own, lane = 0]() mutable {
        const int source = __shfl_sync(all_lanes, own, lane++);
        return source == outside || start_ == zero() ? constant_ : *moved(start_, source * in_.pitch);
      };
    });
  }

  /// The lanes that share a sector each ask for it in another of `count` rows.
  template <int count>
  __device__ void prefetch_rows(int first) const {
    const int row = first + lane_rank() % count;
    if (row >= -top_ && row < lesser(direct_end_, needed_end_)) prefetch(direct(row));
  }

 private:
  [[nodiscard]] __device__ const T* direct(int row) const { return start_ + int64_t{top_ + row} * pitch_; }

  __device__ static const T* zero() { return reinterpret_cast<const T*>(&zero_sample); }

  const Plane& in_;
  BorderMode mode_;
  T constant_;
  const T* start_;
  int pitch_;  ///< In samples.
  int top_;
  int direct_end_;  ///< Of the rows that the warp can read with no border.
  int needed_end_;
};

/// Stores the first `rows` of a column's means.
template <class T, class Wide, int count>
__device__ void store_rows(T* to, int64_t pitch, const Wide (&means)[count], int rows) {
  if (rows >= count && fits_int(pitch)) {
#pragma unroll
    for (int i = 0; i < count; ++i, to += static_cast<int>(pitch) / int{sizeof(T)})
      *to = static_cast<T>(means[i]);
    return;
  }
#pragma unroll
  for (int i = 0; i < count; ++i, to = moved(to, pitch)) {
    if (i == rows) return;
    *to = static_cast<T>(means[i]);
  }
}

__device__ inline int outputs_of(const WindowedPlane& plane, const Tiling& tiling, Tile tile) {
  return static_cast<int>(lesser<int64_t>(tiling.width(), plane.out.row_samples() - tile.x));
}
__device__ inline int rows_of(const WindowedPlane& plane, const Tiling& tiling, Tile tile) {
  return static_cast<int>(lesser<int64_t>(tiling.height(), plane.out.height - tile.y));
}

struct StripWidth {
  int columns;  ///< With the halo. One thread each.
  int outputs;
  double cost;  ///< Of a row, in threads.
};

/// Splits a row of `channels` evenly, into strips that waste few threads on halos or past the row's end. A
/// strip takes `slowdown(columns)` times as long as its share of a multiprocessor's threads would.
template <class Slowdown>
StripWidth strip_width(const BlurProblem& problem, int channels, int most_columns, int resident_threads,
                       Slowdown slowdown) {
  constexpr int sector_bytes = 32;
  const int halo = (problem.window.common.width - 1) * channels;
  const int64_t samples = int64_t{problem.in.widest} * channels;
  StripWidth best{0, 0, INFINITY};
  for (int columns = (halo / warp_size + 1) * warp_size; columns <= most_columns; columns += warp_size) {
    // Whole sectors are stored faster, unless that leaves few outputs.
    const int sector = sector_bytes / size_of(problem.in.type);
    const int unit = columns - halo < 4 * sector ? 1 : sector;
    const int64_t strips = samples <= columns - halo ? 1 : ceil_div(samples, (columns - halo) / unit * unit);
    // The threads that no block can take are half lost.
    const int share = (columns + resident_threads / (resident_threads / columns)) / 2;
    const double cost = static_cast<double>(strips * share) * slowdown(columns);
    if (cost >= best.cost) continue;
    best = {columns, static_cast<int>(strips == 1 ? samples : ceil_div(samples, strips * unit) * unit), cost};
  }
  return best;
}

}  // namespace pixelproof
