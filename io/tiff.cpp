#include <array>
#include <cstdarg>
#include <memory>
#include <sstream>

#include <tiffio.h>
#include <tiffio.hxx>

#include "io/pictures.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

using Tiff = std::unique_ptr<TIFF, void (*)(TIFF*)>;

/// Nothing in use packs a file tighter than a blank page of fax coding, or of zstd.
constexpr std::int64_t best_ratio = 1 << 15;

thread_local std::array<char, 200> last_error{};

void keep_errors() {
  TIFFSetWarningHandler(nullptr);
  TIFFSetErrorHandler([](const char* /*where*/, const char* format, va_list values) {
    std::vsnprintf(last_error.data(), last_error.size(), format, values);
  });
}

void check(bool succeeded) {
  if (!succeeded) refuse("bad TIFF: {}", last_error.data());
}

template <class T>
T field(const Tiff& tiff, ttag_t tag) {
  T value{};
  TIFFGetFieldDefaulted(tiff.get(), tag, &value);
  return value;
}

int format_of(Type type) {
  if (type == Type::f32) return SAMPLEFORMAT_IEEEFP;
  return lowest_of(type) < 0 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

Type type_of(int format, int bits) {
  for (const Type type : {Type::u8, Type::u16, Type::s16, Type::s32, Type::u32, Type::f32}) {
    if (format_of(type) == format && 8 * size_of(type) == bits) return type;
  }
  refuse("its {}-bit samples are of no type that an operator takes; save it as 8, 16 or 32-bit", bits);
}

void require_one_page(const Tiff& tiff) {
  while (TIFFReadDirectory(tiff.get()) != 0) {
    if ((field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0)
      refuse("it has several pages; save the stack as .npy");
  }
  check(TIFFSetDirectory(tiff.get(), 0) != 0);
}

/// For palettes, bits and YCbCr, which the library expands.
Image read_as_colours(const Tiff& tiff, Image image) {
  std::vector<std::uint32_t> pixels(image.pixels());
  check(TIFFReadRGBAImageOriented(tiff.get(), image.width, image.height, pixels.data(),
                                  field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION), 1) != 0);
  for (std::int64_t pixel = 0; pixel < image.pixels(); ++pixel)
    std::memcpy(image.address(3 * pixel), &pixels[pixel], 3);
  return field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL) == 1 ? grey_if_possible(std::move(image))
                                                                  : image;
}

/// A strip is a tile as wide as the image.
Image read_samples(const Tiff& tiff, Image image, const std::string& contents) {
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  const int planes =
      field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? image.channels : 1;
  Image tile = image_for(
      {image.type, tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : image.width,
       tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
             : std::min<std::int64_t>(field<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP), image.height),
       image.channels / planes},
      contents, best_ratio);
  const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  std::uint32_t index = 0;
  for (int plane = 0; plane < planes; ++plane) {
    for (std::int64_t top = 0; top < image.height; top += tile.height) {
      for (std::int64_t left = 0; left < image.width; left += tile.width) {
        check(read(tiff.get(), index++, tile.bytes.data(), tile.byte_count()) > 0);
        for (std::int64_t y = 0; y < std::min(tile.height, image.height - top); ++y) {
          for (std::int64_t at = 0; at < std::min(tile.width, image.width - left) * tile.channels; ++at)
            image.copy_sample(image.index(left, top + y, plane) + at * planes, tile,
                              tile.index(0, y, 0) + at);
        }
      }
    }
  }
  return image;
}

}  // namespace

Image decode_tiff(const std::string& contents) {
  keep_errors();
  std::istringstream stream(contents);
  const Tiff tiff(TIFFStreamOpen("", &stream), TIFFClose);
  check(tiff != nullptr);
  require_one_page(tiff);
  const auto width = field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
  const auto height = field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH);
  const int bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const int colours = field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC);
  if (bits < 8 || colours == PHOTOMETRIC_PALETTE || colours == PHOTOMETRIC_YCBCR)
    return read_as_colours(tiff, image_for({Type::u8, width, height, 3}, contents, best_ratio));
  const Shape shape{type_of(field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT), bits), width, height,
                    field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL)};
  return read_samples(tiff, image_for(shape, contents, best_ratio), contents);
}

std::string encode_tiff(const Image& image) {
  keep_errors();
  std::ostringstream stream;
  {
    const Tiff tiff(TIFFStreamOpen("", &stream), TIFFClose);
    check(tiff != nullptr);
    for (const auto& [tag, value] : std::initializer_list<std::pair<ttag_t, std::int64_t>>{
             {TIFFTAG_IMAGEWIDTH, image.width},
             {TIFFTAG_IMAGELENGTH, image.height},
             {TIFFTAG_ROWSPERSTRIP, image.height},
             {TIFFTAG_SAMPLESPERPIXEL, image.channels},
             {TIFFTAG_BITSPERSAMPLE, 8 * size_of(image.type)},
             {TIFFTAG_SAMPLEFORMAT, format_of(image.type)},
             {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
             {TIFFTAG_PHOTOMETRIC, image.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB}})
      check(TIFFSetField(tiff.get(), tag, static_cast<int>(value)) != 0);
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (image.channels % 2 == 0) check(TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, 1, &alpha) != 0);
    check(TIFFWriteRawStrip(tiff.get(), 0, const_cast<std::uint8_t*>(image.bytes.data()),
                            image.byte_count()) > 0);
    check(TIFFFlush(tiff.get()) != 0);
  }
  return std::move(stream).str();
}

}  // namespace pixelproof
