// The sums of one column of windows, from groups of rows that a block has staged as doubles.
#pragma once

#include "variants/filter/rolling_weights.cuh"

namespace pixelproof::rolling_double_filter {

constexpr int most_threads = 256;
constexpr int group = 8;
/// The last warp with outputs may have idle lanes, whose windows reach so far.
constexpr int staged_columns = most_threads + warp_size;

/// Two rows share each vector, which halves the accesses.
using StagedSamples = double2[group / 2][staged_columns];

/// One thread's windows, in one group of rows.
struct StagedRows {
  const double2* first;
  int width, channels;

  /// Calls `visit(i, samples, is_first)` for each column of weights, with the samples that it weighs.
  template <class Visit>
  __device__ void for_each_column(int mirrored, Visit visit) const {
    const auto add = [&](int i, bool is_first, auto pair_at) {
      double samples[group];
#pragma unroll
      for (int row = 0; row < group; row += 2) {
        const double2 pair = pair_at(row / 2 * staged_columns);
        samples[row] = pair.x, samples[row + 1] = pair.y;
      }
      visit(i, samples, is_first);
    };
    const double2* left = first + mirrored * channels;
    const double2* right = left;
    const auto both = [&](int at) {
      const double2 one = left[at];
      const double2 other = right[at];
      return double2{one.x + other.x, one.y + other.y};
    };
    add(mirrored, true, [&](int at) { return right[at]; });
#pragma unroll 1
    for (int i = mirrored + 1; i < width - mirrored; ++i)
      right += channels, add(i, false, [&](int at) { return right[at]; });
#pragma unroll 1
    for (int i = mirrored - 1; i >= 0; --i) left -= channels, right += channels, add(i, false, both);
  }
};

/// Calls `visit(up)` for each row of the window, from the last up, as a constant.
template <int kept_groups, class Visit>
__device__ void for_each_row(int height, Visit visit) {
#pragma unroll
  for (int up = 0; up <= kept_groups * group; ++up) {
    if (up > (kept_groups - 1) * (group + 1) && up == height) break;
    visit(up);
  }
}

/// Each sample is added to every window that it is in.
template <int kept_groups>
class TableSums {
 public:
  static constexpr int kept = kept_groups;

  /// Gives the sums of the windows that end in these rows.
  __device__ void add(const RollingWeights& weights, const StagedRows& rows, double (&complete)[group]) {
    rows.for_each_column(weights.mirrored, [&](int i, const double(&samples)[group], bool /*is_first*/) {
      for_each_row<kept>(weights.height, [&](int up) {
#pragma unroll
        for (int row = 0; row < group; ++row)
          sums_[row + up] = fma(weights.columns[i][up], samples[row], sums_[row + up]);
      });
    });
#pragma unroll
    for (int i = 0; i < (kept + 1) * group; ++i) {
      if (i < group) complete[i] = sums_[i];
      sums_[i] = i < kept * group ? sums_[i + group] : 0;
    }
  }

 private:
  double sums_[(kept + 1) * group]{};
};

/// Likewise for separable weights, from the sums along the last rows.
template <int kept_groups>
class LineSums {
 public:
  static constexpr int kept = kept_groups;

  __device__ void add(const RollingWeights& weights, const StagedRows& rows, double (&complete)[group]) {
    double fresh[group];
    rows.for_each_column(weights.mirrored, [&](int i, const double(&samples)[group], bool is_first) {
#pragma unroll
      for (int row = 0; row < group; ++row)
        fresh[row] = fma(weights.across[i], samples[row], is_first ? 0 : fresh[row]);
    });
    const auto along = [&](int row) { return row < 0 ? above_[kept * group + row] : fresh[row]; };
    for_each_row<kept>(weights.height, [&](int up) {
#pragma unroll
      for (int row = 0; row < group; ++row)
        complete[row] = fma(weights.columns[0][up], along(row - up), up == 0 ? 0 : complete[row]);
    });
#pragma unroll
    for (int i = 0; i < kept * group; ++i) above_[i] = along(i - (kept - 1) * group);
  }

 private:
  double above_[kept * group]{};
};

}  // namespace pixelproof::rolling_double_filter
