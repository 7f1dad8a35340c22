#include <algorithm>
#include <array>
#include <climits>
#include <span>

#include <png.h>

#include "io/pictures.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

[[noreturn]] void on_error(png_structp /*png*/, png_const_charp message) { refuse("bad PNG: {}", message); }
void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

/// libpng's state for reading or writing one file.
class Codec {
 public:
  explicit Codec(bool reading)
      : png((reading ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING, nullptr,
                                                                         on_error, on_warning)),
        info(png_create_info_struct(png)),
        reading_(reading) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_user_limits(png, INT_MAX, INT_MAX);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() {
    reading_ ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info);
  }

  png_structp png;
  png_infop info;

 private:
  bool reading_;
};

void read_bytes(png_structp png, png_bytep to, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) png_error(png, "the file is cut short");
  std::copy_n(rest.begin(), count, to);
  rest.remove_prefix(count);
}

void append_bytes(png_structp png, png_bytep from, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(from, from + count);
}

bool has_grey_palette(const Codec& codec) {
  png_colorp colours = nullptr;
  int count = 0;
  png_get_PLTE(codec.png, codec.info, &colours, &count);
  return std::ranges::all_of(std::span(colours, count), [](png_color colour) {
    return colour.red == colour.green && colour.red == colour.blue;
  });
}

/// Asks for whole bytes, and for colours in place of a palette's indices.
void request_plain_samples(const Codec& codec) {
  if (png_get_color_type(codec.png, codec.info) == PNG_COLOR_TYPE_PALETTE) {
    png_set_palette_to_rgb(codec.png);
    if (has_grey_palette(codec)) png_set_rgb_to_gray_fixed(codec.png, PNG_ERROR_ACTION_NONE, -1, -1);
  } else if (png_get_bit_depth(codec.png, codec.info) < 8) {
    png_set_expand_gray_1_2_4_to_8(codec.png);
  }
  png_set_swap(codec.png);
  png_set_interlace_handling(codec.png);
  png_read_update_info(codec.png, codec.info);
}

std::vector<png_bytep> rows_of(const Image& image) {
  std::vector<png_bytep> rows(image.height);
  for (std::int64_t y = 0; y < image.height; ++y)
    rows[y] = const_cast<png_bytep>(image.address(image.index(0, y, 0)));
  return rows;
}

}  // namespace

Image decode_png(const std::string& contents) {
  const Codec codec(true);
  std::string_view rest = contents;
  png_set_read_fn(codec.png, &rest, read_bytes);
  // Skips gamma, profiles and text: every optional chunk but transparency.
  png_set_keep_unknown_chunks(codec.png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_read_info(codec.png, codec.info);
  const std::uint32_t width = png_get_image_width(codec.png, codec.info);
  const std::uint32_t height = png_get_image_height(codec.png, codec.info);
  constexpr std::size_t best_deflate_ratio = 1032;
  if (png_get_rowbytes(codec.png, codec.info) > contents.size() * best_deflate_ratio / height) {
    refuse("bad PNG: the file is too short for {} x {} pixels", width, height);
  }
  request_plain_samples(codec);
  Image image({png_get_bit_depth(codec.png, codec.info) == 16 ? Type::u16 : Type::u8, width, height,
               png_get_channels(codec.png, codec.info)});
  png_read_image(codec.png, rows_of(image).data());
  png_read_end(codec.png, nullptr);
  return image;
}

std::string encode_png(const Image& image) {
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGBA};
  const Codec codec(false);
  std::string contents;
  png_set_write_fn(codec.png, &contents, append_bytes, [](png_structp) {});
  png_set_IHDR(codec.png, codec.info, image.width, image.height, 8 * size_of(image.type),
               colour_types.at(image.channels - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  std::vector<png_bytep> rows = rows_of(image);
  png_set_rows(codec.png, codec.info, rows.data());
  png_write_png(codec.png, codec.info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
  return contents;
}

}  // namespace pixelproof
