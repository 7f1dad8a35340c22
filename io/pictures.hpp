// The picture formats. Samples load as stored: no gamma, and no colour conversion.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/image_file.hpp"

namespace pixelproof {

struct Picture {
  StoredImage image;
  Meaning meaning{};
  std::vector<std::string> notes{};
};

struct PictureFormat {
  std::vector<std::string_view> extensions;
  std::vector<Type> types;  ///< What it can be written with.
  std::vector<int> channels;
  Picture (*decode)(const std::string& contents, Use use);
  /// Null for a format that would lose samples.
  std::string (*encode)(const Image& image, const Meaning& meaning);
};

const std::vector<PictureFormat>& picture_formats();

Picture decode_png(const std::string& contents, Use use);
std::string encode_png(const Image& image, const Meaning& meaning);
Picture decode_tiff(const std::string& contents, Use use);
std::string encode_tiff(const Image& image, const Meaning& meaning);
StoredFile decode_tiff_pages(const std::string& contents, Use use);
std::string encode_tiff_pages(std::span<const Image> pages, const Meaning& meaning);
Picture decode_bmp(const std::string& contents, Use use);
std::string encode_bmp(const Image& image, const Meaning& meaning);
Picture decode_netpbm(const std::string& contents, Use use);
std::string encode_netpbm(const Image& image, const Meaning& meaning);
Picture decode_jpeg(const std::string& contents, Use use);

/// Refuses a size that would need better compression than `best_ratio`.
void require_plausible(std::int64_t width, std::int64_t height, int channels, int sample_bytes,
                       const std::string& contents, std::int64_t best_ratio);
/// An image to decode into, of a plausible size.
Image image_for(const Shape& shape, const std::string& contents, std::int64_t best_ratio);

struct Palette {
  std::vector<std::array<std::uint8_t, 4>> colours;  ///< RGBA.
  bool has_alpha = false;
};

/// Labels are the indices of a palette that has colours. Otherwise it is expanded: to grey if it is all grey,
/// or with `grey_by_pixels`, if the colours in use are.
Picture through_palette(Image indices, const Palette& palette, Use use, bool grey_by_pixels);

/// Notes an orientation, as TIFF and EXIF number them, unless it is upright.
void note_orientation(int orientation, std::string_view source, Picture& picture);
/// 1, which is upright, when the block gives none.
int exif_orientation(std::string_view exif);

}  // namespace pixelproof
