#include "io/pictures.hpp"

#include <algorithm>

#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

bool is_grey(const std::array<std::uint8_t, 4>& colour) {
  return colour[0] == colour[1] && colour[0] == colour[2];
}

}  // namespace

const std::vector<PictureFormat>& picture_formats() {
  static const std::vector<PictureFormat> formats{
      {{".png"}, {Type::u8, Type::u16}, {1, 2, 3, 4}, decode_png, encode_png},
      {{".tif", ".tiff"},
       {AllTypes::all.begin(), AllTypes::all.end()},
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

void require_plausible(std::int64_t width, std::int64_t height, int channels, int sample_bytes,
                       const std::string& contents, std::int64_t best_ratio) {
  if (width < 1 || height < 1) refuse("it has no pixels");
  if (channels < 1 || channels > 4) refuse("it has {} channels, and the most is 4", channels);
  if (width * channels * sample_bytes > std::ssize(contents) * best_ratio / height)
    refuse("the file is too short for {} x {} pixels", width, height);
}

Image image_for(const Shape& shape, const std::string& contents, std::int64_t best_ratio) {
  require_plausible(shape.width, shape.height, shape.channels, size_of(shape.type), contents, best_ratio);
  return Image(shape);
}

Picture through_palette(Image indices, const Palette& palette, Use use, bool grey_by_pixels) {
  const auto& colours = palette.colours;
  if (const std::size_t last = std::ranges::max(indices.bytes); last >= colours.size())
    refuse("a pixel has index {}, but its palette has {} colours", last, colours.size());
  const bool all_grey = std::ranges::all_of(colours, is_grey);
  if (use == Use::labels && !all_grey) {
    Picture picture{StoredImage(std::move(indices))};
    if (colours[0][0] + colours[0][1] + colours[0][2] != 0 && colours[0][3] != 0)
      picture.notes.emplace_back(
          "its palette's indices are the values, so the first colour, which is not black, is 0");
    return picture;
  }
  const bool grey =
      all_grey || (grey_by_pixels && std::ranges::all_of(indices.bytes, [&](std::uint8_t index) {
                     return is_grey(colours[index]);
                   }));
  const bool alpha = palette.has_alpha && use == Use::picture;
  Image image({Type::u8, indices.width, indices.height, (grey ? 1 : 3) + (alpha ? 1 : 0)});
  auto to = image.bytes.begin();
  for (const std::uint8_t index : indices.bytes) {
    to = std::copy_n(colours[index].begin(), grey ? 1 : 3, to);
    if (alpha) *to++ = colours[index][3];
  }
  return {StoredImage(std::move(image))};
}

void note_orientation(int orientation, std::string_view source, Picture& picture) {
  constexpr auto changes =
      words("mirror it left to right", "turn it by 180 degrees", "mirror it top to bottom", "transpose it",
            "turn it by 90 degrees clockwise", "transpose it and turn it by 180 degrees",
            "turn it by 90 degrees anticlockwise");
  if (orientation < 2 || orientation > 8) return;
  picture.notes.push_back(fmt::format("its {} orientation is not applied; a viewer would {}", source,
                                      changes.at(orientation - 2)));
}

int exif_orientation(std::string_view exif) {
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t index = 0; index < bytes && at + bytes <= exif.size(); ++index)
      value = value << 8 | static_cast<std::uint8_t>(exif[at + (exif[0] == 'M' ? index : bytes - 1 - index)]);
    return value;
  };
  // A TIFF header points to a directory: a count, then entries of a tag, a type, a count and a value.
  constexpr std::size_t orientation_tag = 274;
  const std::size_t directory = number(4, 4);
  for (std::size_t entry = 0; entry < number(directory, 2); ++entry) {
    const std::size_t at = directory + 2 + 12 * entry;
    if (number(at, 2) == orientation_tag) return static_cast<int>(number(at + 8, 2));
  }
  return 1;
}

}  // namespace pixelproof
