#pragma once

#include <optional>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

namespace pixelproof {

/// Of one channel's samples under one label. The last three are exact, and then rounded once.
struct Measurement {
  std::int32_t image;  ///< Its index in the batch.
  std::uint32_t label;
  std::int32_t channel, count;
  double min, max, sum, mean;
  double variance;  ///< The mean squared deviation; 0 unless it was asked for.

  bool operator==(const Measurement&) const = default;
};

/// In device memory: one row for each label present and each channel, by image, label and channel.
struct MeasureTable {
  Measurement* rows = nullptr;
  std::int64_t capacity = 0;
  /// Gets the true number of rows. When that is more than fit, the first are filled and `flag_table_full` is
  /// set.
  std::int64_t* count = nullptr;
};

struct MeasureParameters {
  MeasureTable table{};
  bool variance = false;
  /// Giving it allows a faster path.
  std::optional<std::uint32_t> largest_label{};
};

/// Each image is one region, with label 1.
PIXELPROOF_API CallInfo measure(const Images& in, const MeasureParameters& parameters,
                                const Options& options = {});

/// `labels` are `s32` or `u32`, and 0 is left out. So is one that is negative, or above the largest, which
/// also sets `flag_bad_label`.
PIXELPROOF_API CallInfo measure(const Images& in, const Images& labels, const MeasureParameters& parameters,
                                const Options& options = {});

/// What a measure variant is given.
struct MeasureProblem {
  static constexpr const char* op = "measure";
  Batch in, labels;
  bool has_labels, variance;
  std::uint32_t largest_label;  ///< The type's own, when the caller gave none; 1 when there are no labels.
  MeasureTable table;
  std::uint32_t* flag;
};

}  // namespace pixelproof
