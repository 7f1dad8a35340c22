#pragma once

#include <vector>

#include <pixelproof/batch.hpp>

namespace pixelproof {

/// Whether two images of these batches have a byte in common. Regions side by side have none, though their
/// rows interleave.
bool images_overlap(const std::vector<const Batch*>& batches);

}  // namespace pixelproof
