#include "io/image_file.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/files.hpp"
#include "io/npy.hpp"
#include "io/pictures.hpp"

namespace pixelproof {
namespace {

const PictureFormat& format_of(const std::filesystem::path& path) {
  std::vector<std::string_view> known{".npy"};
  for (const PictureFormat& format : picture_formats()) {
    if (std::ranges::count(format.extensions, extension_of(path)) != 0) return format;
    known.insert(known.end(), format.extensions.begin(), format.extensions.end());
  }
  if (extension_of(path) == ".bmp") refuse("BMP needs stb, which this build lacks; use .png");
  refuse("its extension is not one of {}", fmt::join(known, " "));
}

bool is_array(const std::filesystem::path& path) { return extension_of(path) == ".npy"; }

}  // namespace

const std::vector<PictureFormat>& picture_formats() {
  static const std::vector<PictureFormat> formats{
      {{".png"}, {Type::u8, Type::u16}, {1, 2, 3, 4}, decode_png, encode_png},
      {{".tif", ".tiff"},
       {Type::u8, Type::u16, Type::s16, Type::s32, Type::u32, Type::f32},
       {1, 2, 3, 4},
       decode_tiff,
       encode_tiff},
#ifndef PIXELPROOF_WITHOUT_STB
      {{".bmp"}, {Type::u8}, {3, 4}, decode_bmp, encode_bmp},
#endif
      {{".pgm"}, {Type::u8, Type::u16}, {1}, decode_netpbm, encode_netpbm},
      {{".ppm"}, {Type::u8, Type::u16}, {3}, decode_netpbm, encode_netpbm},
      {{".pnm"}, {Type::u8, Type::u16}, {1, 3}, decode_netpbm, encode_netpbm},
      {{".pbm"}, {}, {}, decode_netpbm, nullptr},
      {{".jpg", ".jpeg"}, {}, {}, decode_jpeg, nullptr},
  };
  return formats;
}

Image image_for(const Shape& shape, const std::string& contents, std::int64_t best_ratio) {
  if (shape.width < 1 || shape.height < 1) refuse("it has no pixels");
  if (shape.channels < 1 || shape.channels > 4)
    refuse("it has {} channels, and the most is 4", shape.channels);
  if (shape.width * shape.channels * size_of(shape.type) > std::ssize(contents) * best_ratio / shape.height)
    refuse("the file is too short for {} x {} pixels", shape.width, shape.height);
  return Image(shape);
}

Image grey_if_possible(Image colours) {
  Image grey({Type::u8, colours.width, colours.height, 1});
  for (std::int64_t pixel = 0; pixel < grey.pixels(); ++pixel) {
    const std::uint8_t* colour = colours.address(pixel * colours.channels);
    if (colour[0] != colour[1] || colour[0] != colour[2]) return colours;
    grey.bytes[pixel] = colour[0];
  }
  return grey;
}

bool is_image_path(const std::filesystem::path& path) {
  return is_array(path) || std::ranges::any_of(picture_formats(), [&](const PictureFormat& format) {
           return std::ranges::count(format.extensions, extension_of(path)) != 0;
         });
}

ImageFile read_images(const std::filesystem::path& path, std::optional<Axes> axes) {
  return about_file(path, [&] {
    if (is_array(path)) return images_of(read_npy(path), axes);
    ImageFile file{{format_of(path).decode(read_file(path))}, Axes::hwc};
    file.axes = axes.value_or(file.images[0].channels == 1 ? Axes::hw : Axes::hwc);
    return file;
  });
}

void require_storable(const std::filesystem::path& path, const Shape& shape, std::size_t count) {
  require_writable(path);
  if (is_array(path)) return;
  about_file(path, [&] {
    const PictureFormat& format = format_of(path);
    if (format.encode == nullptr)
      refuse("this format would lose samples, so it is only read; use .png or .npy");
    if (count != 1) refuse("a picture cannot hold {} images; use .npy", count);
    if (std::ranges::count(format.types, shape.type) == 0)
      refuse("this format cannot hold {} samples; use .npy", name_of(shape.type));
    if (std::ranges::count(format.channels, shape.channels) == 0)
      refuse("this format cannot hold {} channels; use .npy", shape.channels);
  });
}

std::string encode_images(const std::filesystem::path& path, const ImageFile& file) {
  require_storable(path, file.images.front(), file.images.size());
  return about_file(
      path, [&] { return is_array(path) ? encode_npy(file) : format_of(path).encode(file.images.front()); });
}

}  // namespace pixelproof
