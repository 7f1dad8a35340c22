#include "io/npy.hpp"

#include <algorithm>
#include <climits>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "io/files.hpp"
#include "ops/flags.hpp"

namespace pixelproof {
namespace {

struct Header {
  std::string type;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
};

constexpr std::string_view magic = "\x93NUMPY";

/// The header is a Python literal, which is JSON but for its spelling.
nlohmann::json parse_literal(std::string text) {
  std::erase(text, ' ');
  for (const auto& [python, json] : {std::pair("'", "\""),
                                     {"(", "["},
                                     {")", "]"},
                                     {"L", ""},
                                     {",]", "]"},
                                     {",}", "}"},
                                     {"True", "true"},
                                     {"False", "false"}})
    boost::replace_all(text, python, json);
  return nlohmann::json::parse(text);
}

Header read_header(std::ifstream& file) try {
  file.exceptions(std::ios::failbit);
  const auto take = [&](std::size_t count) {
    std::string bytes(count, '\0');
    file.read(bytes.data(), static_cast<std::streamsize>(count));
    return bytes;
  };
  if (take(magic.size()) != magic) refuse("it is not a .npy array");
  const int version = static_cast<unsigned char>(take(2).front());
  if (version < 1 || version > 3)
    refuse("it has version {} of the .npy format, and the latest known is 3", version);
  std::uint32_t length = 0;
  file.read(reinterpret_cast<char*>(&length), version == 1 ? 2 : 4);
  if (length > UINT16_MAX) refuse("it is not a .npy array of numbers: its header is too long");
  const nlohmann::json header = parse_literal(take(length));
  if (!header.contains("shape")) refuse("its header has no shape");
  return {header.at("descr"), header.at("fortran_order"), header.at("shape")};
} catch (const std::ios::failure&) {
  refuse("the file is cut short");
} catch (const nlohmann::json::exception&) {
  refuse("it is not a .npy array of numbers: its header cannot be read");
}

/// Padded so that the numbers start at a multiple of 64 bytes.
std::string encode_header(NumberType type, const std::vector<std::size_t>& shape) {
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                 type.bytes == 1 ? '|' : '<', type.kind, type.bytes, fmt::join(shape, ", "));
  const std::size_t before = magic.size() + 4;
  text.resize((before + text.size()) / 64 * 64 + 63 - before, ' ');
  text += '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size()) +
         static_cast<char>(text.size() >> 8) + text;
}

std::vector<std::size_t> strides_of(const std::vector<std::size_t>& shape, bool fortran_order) {
  std::vector<std::size_t> strides(shape.size());
  std::size_t stride = 1;
  for (std::size_t step = 0; step < shape.size(); ++step) {
    const std::size_t axis = fortran_order ? step : shape.size() - 1 - step;
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

/// One of an array's per-axis numbers, by the axis's letter.
std::size_t along(char letter, Axes axes, const std::vector<std::size_t>& values, std::size_t absent) {
  const std::size_t axis = name_of(axes).find(letter);
  return axis == std::string_view::npos ? absent : values[axis];
}

/// Calls `visit(sample, item, count)` for runs of an image's samples that are consecutive in the array too.
template <class Visit>
void for_each_run(const Shape& shape, std::size_t image, Axes axes, const std::vector<std::size_t>& strides,
                  Visit visit) {
  const std::size_t first = image * along('n', axes, strides, 0);
  const auto down = static_cast<std::int64_t>(along('h', axes, strides, 0));
  const auto across = static_cast<std::int64_t>(along('w', axes, strides, 0));
  const auto deep = static_cast<std::int64_t>(along('c', axes, strides, 1));
  if (deep == 1 && across == shape.channels && down == shape.width * across)
    return visit(0, first, shape.samples());
  for (std::int64_t y = 0; y < shape.height; ++y) {
    for (std::int64_t x = 0; x < shape.width; ++x) {
      for (int c = 0; c < shape.channels; ++c)
        visit(shape.index(x, y, c), first + y * down + x * across + c * deep, 1);
    }
  }
}

}  // namespace

NpyArray read_npy(const std::filesystem::path& path) {
  std::ifstream file = open_file(path);
  const auto [type, fortran_order, shape] = read_header(file);
  if (type.size() < 3 || std::string_view("uifb").find(type[1]) == std::string_view::npos)
    refuse("its dtype '{}' is not a real number's", type);
  NpyArray array{{type[1], static_cast<int>(
                               std::min<std::int64_t>(parse_integer(type.substr(2), "its dtype"), INT_MAX))},
                 shape,
                 strides_of(shape, fortran_order),
                 {}};
  if (!array.type.is_readable()) refuse("its dtype '{}' is not one of 8 to 64 bits", type);
  const std::size_t item_bytes = array.type.bytes;
  const std::size_t stored = std::filesystem::file_size(path) - file.tellg();
  std::size_t needed = item_bytes;
  for (const std::size_t side : shape) {
    if (side == 0) refuse("an array of shape ({}) has no pixels", fmt::join(shape, ", "));
    if (needed > stored / side)
      refuse("the file is cut short for an array of shape ({})", fmt::join(shape, ", "));
    needed *= side;
  }
  array.bytes.resize(needed);
  file.read(reinterpret_cast<char*>(array.bytes.data()), static_cast<std::streamsize>(needed));
  for (std::size_t at = 0; type[0] == '>' && at < needed; at += item_bytes) {
    std::reverse(&array.bytes[at], &array.bytes[at] + item_bytes);
  }
  return array;
}

StoredFile images_of(const NpyArray& array, std::optional<Axes> named_axes) {
  const std::size_t rank = array.shape.size();
  if (rank < 2 || rank > 4) refuse("an array of rank {} is not an image: the rank must be 2, 3 or 4", rank);
  // A two-dimensional array, such as a mask beside planar images, is one plane in any layout.
  if (named_axes == Axes::nhw && rank == 4) named_axes = array.shape[3] == 1 ? Axes::nhwc : Axes::nchw;
  const Axes axes = rank == 2 ? Axes::hw : named_axes.value_or(static_cast<Axes>(rank - 2));
  if (name_of(axes).size() != rank)
    refuse("--layout {} does not fit an array of rank {}", name_of(axes), rank);
  const std::size_t channels = along('c', axes, array.shape, 1);
  if (channels > 4) {
    refuse("as {}, an array of shape ({}) has {} channels, and the most is 4; see --layout", name_of(axes),
           fmt::join(array.shape, ", "), channels);
  }
  const Shape shape{Type::u8, static_cast<std::int64_t>(along('w', axes, array.shape, 1)),
                    static_cast<std::int64_t>(along('h', axes, array.shape, 1)), static_cast<int>(channels)};
  const std::size_t item_bytes = array.type.bytes;
  StoredFile file{{}, axes};
  for (std::size_t index = 0; index < along('n', axes, array.shape, 1); ++index) {
    StoredImage& image = file.images.emplace_back(array.type, shape.width, shape.height, shape.channels);
    for_each_run(
        shape, index, axes, array.strides, [&](std::int64_t sample, std::size_t item, std::int64_t count) {
          std::memcpy(&image.bytes[sample * item_bytes], &array.bytes[item * item_bytes], count * item_bytes);
        });
    if (array.type.kind == 'b')
      std::ranges::replace_if(image.bytes, [](std::uint8_t set) { return set != 0; }, 255);
  }
  return file;
}

std::string encode_npy(const ImageFile& file) {
  const Shape& first = file.images.front();
  const std::vector<std::size_t> nhwc{file.images.size(), static_cast<std::size_t>(first.height),
                                      static_cast<std::size_t>(first.width),
                                      static_cast<std::size_t>(first.channels)};
  std::vector<std::size_t> shape;
  for (const char letter : name_of(file.axes)) shape.push_back(along(letter, Axes::nhwc, nhwc, 1));
  std::string contents = encode_header(NumberType::of(first.type), shape);
  const std::size_t start = contents.size();
  const std::size_t item_bytes = size_of(first.type);
  const std::vector<std::size_t> strides = strides_of(shape, false);
  contents.resize(start + file.images.size() * first.byte_count());
  for (std::size_t index = 0; index < file.images.size(); ++index) {
    for_each_run(first, index, file.axes, strides,
                 [&](std::int64_t sample, std::size_t item, std::int64_t count) {
                   std::memcpy(&contents[start + item * item_bytes], file.images[index].address(sample),
                               count * item_bytes);
                 });
  }
  return contents;
}

std::string encode_npy(std::span<const std::int64_t> counts, const std::vector<std::size_t>& shape) {
  return encode_header({'i', sizeof(std::int64_t)}, shape)
      .append(reinterpret_cast<const char*>(counts.data()), counts.size_bytes());
}

}  // namespace pixelproof
