// NumPy's .npy files.
#pragma once

#include <span>

#include "io/image_file.hpp"

namespace pixelproof {

struct NpyArray {
  NumberType type;
  std::vector<std::size_t> shape;
  std::vector<std::size_t> strides;  ///< In items.
  std::vector<std::uint8_t> bytes;   ///< Little-endian.
};

NpyArray read_npy(const std::filesystem::path& path);
StoredFile images_of(const NpyArray& array, std::optional<Axes> axes);
std::string encode_npy(const ImageFile& file);
std::string encode_npy(std::span<const std::int64_t> counts, const std::vector<std::size_t>& shape);

}  // namespace pixelproof
