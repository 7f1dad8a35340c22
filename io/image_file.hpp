// Pictures and arrays, by the file's extension.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/stored_image.hpp"
#include "ops/names.hpp"

namespace pixelproof {

/// The order of an array's axes. A volume's are `nhw`, and so are a TIFF's pages.
enum class Axes { hw, hwc, nhwc, chw, nchw, nhw };

constexpr auto names_of(Axes /*tag*/) { return words("hw", "hwc", "nhwc", "chw", "nchw", "nhw"); }

inline Layout layout_of(Axes axes) {
  return axes == Axes::chw || axes == Axes::nchw ? Layout::planar : Layout::interleaved;
}

/// What a file's samples are wanted for. Only a picture has transparency.
enum class Use { picture, mask, labels };

/// What a TIFF may say of its samples, and no other format can.
struct Meaning {
  bool white_is_zero = false;
  bool premultiplied = false;
  bool alpha_unnamed = false;  ///< The last of two or four channels is not said to be alpha.
};

/// A file that was read.
struct StoredFile {
  std::vector<StoredImage> images;
  Axes axes;
  Meaning meaning{};
  std::vector<std::string> notes{};  ///< Where the samples are not what a viewer shows.
};

/// A file to write.
struct ImageFile {
  std::vector<Image> images;  ///< All of one shape.
  Axes axes;
  Meaning meaning{};
};

bool is_array(const std::filesystem::path& path);
bool is_image_path(const std::filesystem::path& path);

/// An array's axes are `axes` if given, and otherwise follow from its rank.
StoredFile read_images(const std::filesystem::path& path, std::optional<Axes> axes = {},
                       Use use = Use::picture);

/// Refuses images that the path's format cannot hold.
void require_storable(const std::filesystem::path& path, const Shape& shape, std::size_t count,
                      Axes axes = Axes::nhwc);

/// The contents of a file of the path's format.
std::string encode_images(const std::filesystem::path& path, const ImageFile& file);

}  // namespace pixelproof
