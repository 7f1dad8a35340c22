#include <algorithm>
#include <array>
#include <cstdarg>
#include <memory>
#include <span>
#include <sstream>
#include <utility>

#include <tiffio.h>
#include <tiffio.hxx>

#include "io/pictures.hpp"
#include "io/tiff_stack.hpp"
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
T field(const Tiff& tiff, ttag_t tag, T value = {}) {
  TIFFGetFieldDefaulted(tiff.get(), tag, &value);
  return value;
}

int format_of(Type type) {
  if (is_floating(type)) return SAMPLEFORMAT_IEEEFP;
  return lowest_of(type) < 0 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

/// Samples of less than a byte load as bytes.
NumberType type_of(int format, int bits) {
  const char kind = format == SAMPLEFORMAT_UINT     ? 'u'
                    : format == SAMPLEFORMAT_INT    ? 'i'
                    : format == SAMPLEFORMAT_IEEEFP ? 'f'
                                                    : '?';
  if (kind == 'u' && (bits == 1 || bits == 2 || bits == 4)) return {kind, 1};
  const NumberType type{kind, bits / 8};
  if (bits % 8 != 0 || !type.is_readable())
    refuse("its {}-bit samples are of no type that an operator takes; save it as 8, 16 or 32-bit", bits);
  return type;
}

/// As stored, these would pass for RGB or RGBA.
void refuse_other_colours(int colours) {
  if (colours == PHOTOMETRIC_SEPARATED) refuse("its colours are CMYK or other inks; save it as RGB");
  if (colours == PHOTOMETRIC_CIELAB || colours == PHOTOMETRIC_ICCLAB || colours == PHOTOMETRIC_ITULAB)
    refuse("its colours are Lab; save it as RGB");
  if (colours == PHOTOMETRIC_LOGL || colours == PHOTOMETRIC_LOGLUV)
    refuse("its colours are LogLuv; save it as RGB");
}

/// Steps past thumbnails.
bool turn_page(const Tiff& tiff) {
  while (TIFFLastDirectory(tiff.get()) == 0) {
    check(TIFFReadDirectory(tiff.get()) != 0);
    if ((field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) return true;
  }
  return false;
}

Tiff open_tiff(std::istringstream& stream) {
  keep_errors();
  Tiff tiff(TIFFStreamOpen("", &stream), TIFFClose);
  check(tiff != nullptr);
  if (field<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH) > 1) refuse("it is a volume; save the stack as .npy");
  return tiff;
}

/// The library turns YCbCr into RGB.
StoredImage read_as_rgb(const Tiff& tiff, Image image) {
  std::vector<std::uint32_t> pixels(image.pixels());
  check(TIFFReadRGBAImageOriented(tiff.get(), image.width, image.height, pixels.data(),
                                  field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION), 1) != 0);
  for (std::int64_t pixel = 0; pixel < image.pixels(); ++pixel)
    std::memcpy(image.address(3 * pixel), &pixels[pixel], 3);
  return StoredImage(std::move(image));
}

/// Spreads `count` samples of a row over every `step`th one of `to`.
void unpack_row(const std::uint8_t* from, int bits, std::int64_t count, int step, std::uint8_t* to) {
  for (std::int64_t at = 0; at < count; ++at) {
    if (bits < 8) {
      to[at * step] = from[at * bits / 8] >> (8 - bits - at * bits % 8) & ((1 << bits) - 1);
    } else {
      std::memcpy(to + at * step * bits / 8, from + at * bits / 8, bits / 8);
    }
  }
}

/// A strip is a tile as wide as the image.
StoredImage read_samples(const Tiff& tiff, StoredImage image, int bits, const std::string& contents) {
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  const int planes =
      field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? image.channels : 1;
  const int channels = image.channels / planes;
  const std::int64_t width = tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : image.width;
  const std::int64_t height =
      tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
            : std::min<std::int64_t>(field<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP), image.height);
  require_plausible(width, height, channels, image.type.bytes, contents, best_ratio);
  const std::int64_t row_bytes = (width * channels * bits + 7) / 8;
  std::vector<std::uint8_t> tile(row_bytes * height);
  const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  std::uint32_t index = 0;
  for (int plane = 0; plane < planes; ++plane) {
    for (std::int64_t top = 0; top < image.height; top += height) {
      for (std::int64_t left = 0; left < image.width; left += width) {
        check(read(tiff.get(), index++, tile.data(), std::ssize(tile)) > 0);
        for (std::int64_t y = 0; y < std::min(height, image.height - top); ++y) {
          const std::int64_t first = ((top + y) * image.width + left) * image.channels + plane;
          unpack_row(&tile[y * row_bytes], bits, std::min(width, image.width - left) * channels, planes,
                     &image.bytes[first * image.type.bytes]);
        }
      }
    }
  }
  return image;
}

Palette palette_of(const Tiff& tiff, int bits) {
  std::uint16_t* red = nullptr;
  std::uint16_t* green = nullptr;
  std::uint16_t* blue = nullptr;
  if (TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
    refuse("bad TIFF: it lacks its palette");
  // Levels have 16 bits, but some programs write 8. The library tells them apart in the same way.
  int shift = 0;
  for (const std::uint16_t* levels : {red, green, blue}) {
    if (std::ranges::max(std::span(levels, 1 << bits)) > 255) shift = 8;
  }
  Palette palette;
  for (int index = 0; index < 1 << bits; ++index) {
    const auto level = [&](const std::uint16_t* levels) {
      return static_cast<std::uint8_t>(levels[index] >> shift);
    };
    palette.colours.push_back({level(red), level(green), level(blue), 255});
  }
  return palette;
}

void add_meaning(const Tiff& tiff, int colours, Picture& picture) {
  std::uint16_t count = 0;
  std::uint16_t* extras = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &extras);
  const int last = count > 0 ? extras[count - 1] : EXTRASAMPLE_UNSPECIFIED;
  const bool even = picture.image.channels % 2 == 0;
  picture.meaning = {colours == PHOTOMETRIC_MINISWHITE, even && last == EXTRASAMPLE_ASSOCALPHA,
                     even && last == EXTRASAMPLE_UNSPECIFIED};
  if (picture.meaning.white_is_zero)
    picture.notes.emplace_back(
        "it is white-is-zero, and its samples load as stored: 0 is what a viewer shows as white");
  if (picture.meaning.premultiplied)
    picture.notes.emplace_back("its colours are premultiplied by alpha, and load as stored");
}

Picture read_picture(const Tiff& tiff, const std::string& contents, Use use) {
  const auto width = field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
  const auto height = field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH);
  const int channels = field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL);
  const int bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const int colours = field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  refuse_other_colours(colours);
  if (colours == PHOTOMETRIC_YCBCR)
    return {read_as_rgb(tiff, image_for({Type::u8, width, height, 3}, contents, best_ratio))};
  const NumberType type = type_of(field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT), bits);
  require_plausible(width, height, channels, type.bytes, contents, best_ratio);
  Picture picture{read_samples(tiff, {type, width, height, channels}, bits, contents)};
  if (colours == PHOTOMETRIC_PALETTE) {
    if (channels != 1 || type.native() != Type::u8)
      refuse("its palette comes with alpha, or with indices of more than 8 bits; save it as RGB or RGBA");
    return through_palette(as_image(std::move(picture.image), Type::u8), palette_of(tiff, bits), use, true);
  }
  if (bits < 8) {
    for (std::uint8_t& level : picture.image.bytes) level *= 255 / ((1 << bits) - 1);
  }
  add_meaning(tiff, colours, picture);
  return picture;
}

/// A file in memory. The library's own streams cannot read back, which it does to link one page to the next.
struct Draft {
  Tiff open() {
    const auto read = [](thandle_t self, void* to, tmsize_t count) -> tmsize_t {
      auto& [contents, at] = *static_cast<Draft*>(self);
      const std::size_t copied = contents.copy(static_cast<char*>(to), count, std::min(at, contents.size()));
      at += copied;
      return static_cast<tmsize_t>(copied);
    };
    const auto write = [](thandle_t self, void* from, tmsize_t count) {
      auto& [contents, at] = *static_cast<Draft*>(self);
      contents.resize(std::max(contents.size(), at + count));
      std::memcpy(&contents[std::exchange(at, at + count)], from, count);
      return count;
    };
    const auto seek = [](thandle_t self, toff_t offset, int from) -> toff_t {
      auto& [contents, at] = *static_cast<Draft*>(self);
      return at = offset + (from == SEEK_SET ? 0 : (from == SEEK_CUR ? at : contents.size()));
    };
    const auto size = [](thandle_t self) -> toff_t { return static_cast<Draft*>(self)->contents.size(); };
    return {TIFFClientOpen(
                "", "wm", this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr),
            TIFFClose};
  }

  std::string contents;
  std::size_t at = 0;
};

int photometric_of(const Image& image, const Meaning& meaning) {
  if (image.channels >= 3) return PHOTOMETRIC_RGB;
  return meaning.white_is_zero ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
}

}  // namespace

Picture decode_tiff(const std::string& contents, Use use) {
  std::istringstream stream(contents);
  const Tiff tiff = open_tiff(stream);
  if (turn_page(tiff)) refuse("it has several pages; save the stack as .npy, or give --layout nhw");
  check(TIFFSetDirectory(tiff.get(), 0) != 0);
  Picture picture = read_picture(tiff, contents, use);
  note_orientation(field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION), "TIFF", picture);
  return picture;
}

StoredFile decode_tiff_pages(const std::string& contents, Use use) {
  std::istringstream stream(contents);
  const Tiff tiff = open_tiff(stream);
  const std::string description = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION, "");
  Picture first = read_picture(tiff, contents, use);
  const std::vector<std::int64_t> axes = stack_axes(description, first.image);
  if (axes.size() > 1) refuse("its pages are of several channels or times; save one stack of them");
  StoredFile file{{}, Axes::nhw};
  file.meaning = first.meaning, file.notes = first.notes;
  file.images.push_back(std::move(first.image));
  while (turn_page(tiff)) file.images.push_back(read_picture(tiff, contents, use).image);
  if (!axes.empty() && std::ssize(file.images) < axes.front())
    refuse("it lists only some of its pages; save the stack as .npy");
  return file;
}

std::string encode_tiff(const Image& image, const Meaning& meaning) {
  return encode_tiff_pages({&image, 1}, meaning);
}

std::string encode_tiff_pages(std::span<const Image> pages, const Meaning& meaning) {
  keep_errors();
  Draft draft;
  {
    const Tiff tiff = draft.open();
    check(tiff != nullptr);
    for (const Image& image : pages) {
      for (const auto& [tag, value] : std::initializer_list<std::pair<ttag_t, std::int64_t>>{
               {TIFFTAG_IMAGEWIDTH, image.width},
               {TIFFTAG_IMAGELENGTH, image.height},
               {TIFFTAG_ROWSPERSTRIP, image.height},
               {TIFFTAG_SAMPLESPERPIXEL, image.channels},
               {TIFFTAG_BITSPERSAMPLE, 8 * size_of(image.type)},
               {TIFFTAG_SAMPLEFORMAT, format_of(image.type)},
               {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
               {TIFFTAG_PHOTOMETRIC, photometric_of(image, meaning)}})
        check(TIFFSetField(tiff.get(), tag, static_cast<int>(value)) != 0);
      const std::uint16_t alpha = meaning.premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
      if (image.channels % 2 == 0) check(TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, 1, &alpha) != 0);
      check(TIFFWriteRawStrip(tiff.get(), 0, const_cast<std::uint8_t*>(image.bytes.data()),
                              image.byte_count()) > 0);
      check(TIFFWriteDirectory(tiff.get()) != 0);
    }
  }
  return std::move(draft.contents);
}

}  // namespace pixelproof
