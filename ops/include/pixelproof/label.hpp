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

/// As `ComponentStats`, of voxels. `image` is 0, and `first` counts through the slices.
struct VolumeStats {
  std::int32_t image;
  std::uint32_t label;
  std::int32_t area, left, top, width, height, first;
  std::int64_t sum_x, sum_y;
  double centroid_x, centroid_y;
  std::int32_t front, depth;
  std::int64_t sum_z;
  double centroid_z;

  bool operator==(const VolumeStats&) const = default;
};

/// As `StatsTable`.
struct VolumeStatsTable {
  VolumeStats* rows = nullptr;
  std::int64_t capacity = 0;
  std::int64_t* count = nullptr;
};

struct LabelParameters {
  /// Or 4. With 6, 18 or 26, the images of a tensor are the slices of one volume, which has one count.
  int connectivity = 8;
  Join join = Join::nonzero;
  std::int32_t* counts = nullptr;  ///< If set, device memory that gets each image's number of components.
  std::optional<StatsTable> stats{};
  int min_area = 0;  ///< A smaller component becomes background, and takes no number.
  std::optional<VolumeStatsTable> volume_stats{};  ///< In place of `stats`, for a volume.
};

/// Numbers each image's components from 1, in raster order of their first pixels. The input is one integer
/// channel, where zero is background; the output is `s32`.
PIXELPROOF_API CallInfo label(const Images& in, const Images& out, const LabelParameters& parameters = {},
                              const Options& options = {});

struct LabelStatsParameters {
  StatsTable stats{};
  /// Giving it allows a faster path.
  std::optional<std::uint32_t> largest_label{};
  /// In place of `stats`: the images of a tensor are then the slices of one volume.
  std::optional<VolumeStatsTable> volume_stats{};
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
  // Only a variant that takes "min-area", or "volume", meets these.
  int min_area = 0;
  int depth = 0;  ///< A volume's slices.
  VolumeStatsTable volume_stats{};
};

/// What a label-stats variant is given.
struct LabelStatsProblem {
  static constexpr const char* op = "label-stats";
  Batch labels;
  std::uint32_t largest_label;  ///< The type's own, when the caller gave none.
  StatsTable stats;
  std::uint32_t* flag;
  VolumeStatsTable
      volume_stats{};  ///< If it has a count, in place of `stats`: for a variant that takes "volume".
};

}  // namespace pixelproof
