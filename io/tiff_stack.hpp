// How a TIFF's pages divide into channels, slices and times. Only its description says so.
#pragma once

#include <string>
#include <vector>

#include "io/stored_image.hpp"

namespace pixelproof {

/// The lengths above 1 of the axes that run across pages, as ImageJ, OME or tifffile states them.
std::vector<std::int64_t> stack_axes(const std::string& description, const StoredImage& page);

}  // namespace pixelproof
