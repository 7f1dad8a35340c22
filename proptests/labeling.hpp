// What `label` and `label-stats` share in the verifier.
#pragma once

#include "proptests/generators.hpp"
#include "proptests/operator.hpp"

namespace pixelproof {

/// One channel of `u8`, 0 or 255.
Image draw_mask(Draw& draw, Size size);

/// Enough rows for any case's stats: no more components than runs of equal samples.
std::int64_t table_capacity(const Case& test);

std::optional<Mismatch> judge_stats(const std::vector<ComponentStats>& right,
                                    const std::vector<ComponentStats>& got);

/// How two label images differ as partitions. Each is the first pixel that shows it.
struct PartitionFaults {
  std::optional<std::int64_t> background, split, merged;
  std::int64_t wrong_pixels = 0;
};

PartitionFaults compare_partitions(const Image& right, const Image& got);

}  // namespace pixelproof
