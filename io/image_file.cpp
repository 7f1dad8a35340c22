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

bool has_pages(const std::filesystem::path& path, std::optional<Axes> axes) {
  return axes == Axes::nhw && !is_array(path) && format_of(path).decode == decode_tiff;
}

}  // namespace

bool is_array(const std::filesystem::path& path) { return extension_of(path) == ".npy"; }

bool is_image_path(const std::filesystem::path& path) {
  return is_array(path) || std::ranges::any_of(picture_formats(), [&](const PictureFormat& format) {
           return std::ranges::count(format.extensions, extension_of(path)) != 0;
         });
}

StoredFile read_images(const std::filesystem::path& path, std::optional<Axes> axes, Use use) {
  return about_file(path, [&] {
    if (is_array(path)) return images_of(read_npy(path), axes);
    if (has_pages(path, axes)) return decode_tiff_pages(read_file(path), use);
    auto [image, meaning, notes] = format_of(path).decode(read_file(path), use);
    if (axes == Axes::nhw) axes.reset();
    StoredFile file{{}, axes.value_or(image.channels == 1 ? Axes::hw : Axes::hwc), meaning, std::move(notes)};
    file.images.push_back(std::move(image));
    return file;
  });
}

void require_storable(const std::filesystem::path& path, const Shape& shape, std::size_t count, Axes axes) {
  require_writable(path);
  if (is_array(path)) return;
  about_file(path, [&] {
    const PictureFormat& format = format_of(path);
    if (format.encode == nullptr)
      refuse("this format would lose samples, so it is only read; use .png or .npy");
    if (count != 1 && !has_pages(path, axes)) refuse("a picture cannot hold {} images; use .npy", count);
    if (std::ranges::count(format.types, shape.type) == 0)
      refuse("this format cannot hold {} samples; use .npy", name_of(shape.type));
    if (std::ranges::count(format.channels, shape.channels) == 0)
      refuse("this format cannot hold {} channels; use .npy", shape.channels);
  });
}

std::string encode_images(const std::filesystem::path& path, const ImageFile& file) {
  require_storable(path, file.images.front(), file.images.size(), file.axes);
  return about_file(path, [&] {
    if (has_pages(path, file.axes)) return encode_tiff_pages(file.images, file.meaning);
    return is_array(path) ? encode_npy(file) : format_of(path).encode(file.images.front(), file.meaning);
  });
}

}  // namespace pixelproof
