#pragma once

#include <optional>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

namespace pixelproof {

/// When two neighbouring pixels belong together.
enum class Join {
  nonzero,  ///< Neither is zero.
  equal,    ///< They are equal, and not zero.
};

struct ComponentStats {
  std::int32_t image;  ///< Its index in the batch.
  std::uint32_t label;
  std::int32_t area, left, top, width, height;
  std::int32_t first;  ///< y x the image's width + x, of its first pixel in raster order.
  std::int64_t sum_x, sum_y;
  double centroid_x, centroid_y;

  bool operator==(const ComponentStats&) const = default;
};

/// In device memory: one row for each label present, by image and then label.
struct StatsTable {
  ComponentStats* rows = nullptr;
  std::int64_t capacity = 0;
  /// Gets the true number of rows. When that is more than fit, the first are filled and `flag_table_full` is
  /// set.
  std::int64_t* count = nullptr;
};

struct LabelParameters {
  int connectivity = 8;  ///< Or 4.
  Join join = Join::nonzero;
  std::int32_t* counts = nullptr;  ///< If set, device memory that gets each image's number of components.
  std::optional<StatsTable> stats{};
};

/// Numbers each image's components from 1, in raster order of their first pixels. The input is one integer
/// channel, where zero is background; the output is `s32`.
PIXELPROOF_API CallInfo label(const Images& in, const Images& out, const LabelParameters& parameters = {},
                              const Options& options = {});

struct LabelStatsParameters {
  StatsTable stats{};
  /// Giving it allows a faster path.
  std::optional<std::uint32_t> largest_label{};
};

/// The stats of any `s32` or `u32` label images. A label that is negative, or above the largest, is left out
/// and sets `flag_bad_label`.
PIXELPROOF_API CallInfo label_stats(const Images& labels, const LabelStatsParameters& parameters,
                                    const Options& options = {});

/// What a label variant is given.
struct LabelProblem {
  static constexpr const char* op = "label";
  Batch in, out;
  int connectivity;
  Join join;
  std::int32_t* counts;
  StatsTable stats;  ///< Its count is null when none are wanted.
  std::uint32_t* flag;
};

/// What a label-stats variant is given.
struct LabelStatsProblem {
  static constexpr const char* op = "label-stats";
  Batch labels;
  std::uint32_t largest_label;  ///< The type's own, when the caller gave none.
  StatsTable stats;
  std::uint32_t* flag;
};

}  // namespace pixelproof
