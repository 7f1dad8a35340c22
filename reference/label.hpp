#pragma once

#include <pixelproof/label.hpp>

#include "ops/flags.hpp"
#include "ops/host_image.hpp"
#include "ops/table.hpp"

namespace pixelproof::reference {

/// A flood fill from each pixel that has no label yet, in raster order. A volume's `depth` slices lie one
/// below the other.
Image label(const Image& in, int connectivity, Join join, int min_area = 0, int depth = 0);

/// One row for each label present, in order, as image 0.
std::vector<ComponentStats> label_stats(const Image& labels);
Table stats_table(const Image& labels, int depth = 0);

/// Refuses a label that is negative, or above the largest that the flags give.
void require_labels(const Image& labels, const Flags& flags);

}  // namespace pixelproof::reference
