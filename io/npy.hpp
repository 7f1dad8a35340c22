// NumPy's .npy files.
#pragma once

#include "io/image_file.hpp"

namespace pixelproof {

struct NpyArray {
  char kind;  ///< NumPy's: 'u', 'i', 'f' or 'b'.
  std::size_t item_bytes;
  std::vector<std::size_t> shape;
  std::vector<std::size_t> strides;  ///< In items.
  std::vector<std::uint8_t> bytes;   ///< Little-endian.

  /// As NumPy spells it, such as "float64".
  [[nodiscard]] std::string dtype() const;
};

NpyArray read_npy(const std::filesystem::path& path);
ImageFile images_of(const NpyArray& array, std::optional<Axes> axes);
std::string encode_npy(const ImageFile& file);

}  // namespace pixelproof
