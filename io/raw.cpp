#include "io/raw.hpp"

#include <climits>

#include "io/files.hpp"
#include "ops/flags.hpp"

namespace pixelproof {
namespace {

NumberType parse_type(std::string_view text) {
  constexpr auto names = words("u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64", "f16", "f32", "f64");
  parse_choice(text, names, "--raw");
  return {text[0] == 's' ? 'i' : text[0], static_cast<int>(parse_integer(text.substr(1), "--raw") / 8)};
}

std::int64_t parse_count(std::string_view text, std::string_view what, std::int64_t most) {
  const std::int64_t count = parse_integer(text, "--raw");
  if (count < 1 || count > most) refuse("--raw: the {} is {}, but must be 1 to {}", what, count, most);
  return count;
}

/// The last row may lack its padding. Any other size means that the format is not the file's.
void require_size(std::int64_t size, const RawFormat& format, std::int64_t rows, std::int64_t row_bytes,
                  std::int64_t pitch) {
  const Number most = static_cast<Number>(rows) * pitch;
  if (size <= most && size >= most - (pitch - row_bytes)) return;
  std::string hint;
  if (size > most && size % rows == 0)
    hint = fmt::format("; check the type, or if rows are padded, the pitch may be {}", size / rows);
  refuse("it has {} bytes, but --raw {} describes {:.0f}{}", size, format.text, most, hint);
}

}  // namespace

RawFormat parse_raw_format(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ':');
  std::vector<std::string_view> sides = split(parts.front(), 'x');
  if (parts.size() < 2 || parts.size() > 3 || sides.size() < 2 || sides.size() > 4)
    refuse("--raw: '{}' is not WxHxC:TYPE or WxHxC:TYPE:PITCH, such as 640x480x3:u8:2048", text);
  sides.resize(4, "1");
  return {text,
          parse_type(parts[1]),
          parse_count(sides[0], "width", INT_MAX),
          parse_count(sides[1], "height", INT_MAX),
          parse_count(sides[2], "number of channels", 4),
          parse_count(sides[3], "number of images", INT_MAX / 4),
          parts.size() == 3 ? parse_count(parts[2], "pitch", std::int64_t{1} << 40) : 0};
}

StoredFile read_raw(const std::filesystem::path& path, const RawFormat& format, std::optional<Axes> axes) {
  const bool planar = axes && layout_of(*axes) == Layout::planar;
  const std::int64_t planes = planar ? format.channels : 1;
  const std::int64_t pixel_bytes = format.channels * format.type.bytes;
  const std::int64_t run_bytes = pixel_bytes / planes;
  const std::int64_t row_bytes = format.width * run_bytes;
  const std::int64_t pitch = format.pitch != 0 ? format.pitch : row_bytes;
  if (pitch < row_bytes) refuse("--raw: the pitch is {} bytes, but a row has {}", pitch, row_bytes);
  const std::string contents = about_file(path, [&] {
    std::string read = read_file(path);
    require_size(std::ssize(read), format, format.images * planes * format.height, row_bytes, pitch);
    return read;
  });

  StoredFile file{{}, axes.value_or(format.channels == 1 ? Axes::hw : Axes::hwc)};
  if (format.images > 1) file.axes = planar ? Axes::nchw : Axes::nhwc;
  for (std::int64_t index = 0; index < format.images; ++index) {
    StoredImage& image = file.images.emplace_back(format.type, format.width, format.height, format.channels);
    for (std::int64_t row = 0; row < planes * image.height; ++row) {
      const char* from = &contents[(index * planes * image.height + row) * pitch];
      std::uint8_t* to =
          &image.bytes[row % image.height * image.width * pixel_bytes + row / image.height * run_bytes];
      for (std::int64_t x = 0; x < image.width; ++x)
        std::memcpy(to + x * pixel_bytes, from + x * run_bytes, run_bytes);
    }
  }
  return file;
}

}  // namespace pixelproof
