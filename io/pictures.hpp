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
  std::string (*encode)(const Image& image);
};

const std::vector<PictureFormat>& picture_formats();

Image decode_png(const std::string& contents);
std::string encode_png(const Image& image);

}  // namespace pixelproof
