#pragma once

#include <pixelproof/label.hpp>

#include "ops/host_image.hpp"
#include "ops/table.hpp"

namespace pixelproof::reference {

/// A flood fill from each pixel that has no label yet, in raster order.
Image label(const Image& in, int connectivity, Join join);

/// One row for each label present, in order, as image 0.
std::vector<ComponentStats> label_stats(const Image& labels);
Table stats_table(const Image& labels);

}  // namespace pixelproof::reference
