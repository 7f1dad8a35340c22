// Pictures and arrays, by the file's extension.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ops/host_image.hpp"
#include "ops/names.hpp"

namespace pixelproof {

/// The order of an array's axes.
enum class Axes { hw, hwc, nhwc, chw, nchw };

constexpr auto names_of(Axes /*tag*/) { return words("hw", "hwc", "nhwc", "chw", "nchw"); }

inline Layout layout_of(Axes axes) {
  return axes == Axes::chw || axes == Axes::nchw ? Layout::planar : Layout::interleaved;
}

struct ImageFile {
  std::vector<Image> images;  ///< All of one shape.
  Axes axes;
};

bool is_image_path(const std::filesystem::path& path);

/// An array's axes are `axes` if given, and otherwise follow from its rank.
ImageFile read_images(const std::filesystem::path& path, std::optional<Axes> axes = {});

/// Refuses images that the path's format cannot hold.
void require_storable(const std::filesystem::path& path, const Shape& shape, std::size_t count);

/// The contents of a file of the path's format.
std::string encode_images(const std::filesystem::path& path, const ImageFile& file);

}  // namespace pixelproof
