// Compares images of labels.
#pragma once

#include "harness/compare/compare.hpp"

namespace pixelproof {

/// How two label images differ as partitions. Each is the first pixel that shows it.
struct PartitionFaults {
  std::optional<std::int64_t> background, split, merged;
  std::int64_t wrong_pixels = 0;
};

PartitionFaults compare_partitions(const Image& right, const Image& got);

/// Stats are held to the variant's own labels, so that each kind of fault is judged by itself.
std::optional<Mismatch> judge_labels(const Answer& right, const Answer& got, bool with_stats, int depth,
                                     Accuracy claim);

}  // namespace pixelproof
