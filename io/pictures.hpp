// The picture formats. Samples load as stored: no gamma, and no colour conversion.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ops/host_image.hpp"

namespace pixelproof {

struct PictureFormat {
  std::vector<std::string_view> extensions;
  std::vector<Type> types;  ///< What it can be written with.
  std::vector<int> channels;
  Image (*decode)(const std::string& contents);
  std::string (*encode)(const Image& image);  ///< Null for a format that would lose samples.
};

const std::vector<PictureFormat>& picture_formats();

Image decode_png(const std::string& contents);
std::string encode_png(const Image& image);
Image decode_tiff(const std::string& contents);
std::string encode_tiff(const Image& image);
Image decode_bmp(const std::string& contents);
std::string encode_bmp(const Image& image);
Image decode_netpbm(const std::string& contents);
std::string encode_netpbm(const Image& image);
Image decode_jpeg(const std::string& contents);

/// An image to decode into. Refuses one that would need better compression than `best_ratio`.
Image image_for(const Shape& shape, const std::string& contents, std::int64_t best_ratio);
/// One channel of an expanded palette, if every pixel is grey.
Image grey_if_possible(Image colours);

}  // namespace pixelproof
