#include <algorithm>
#include <memory>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_FAILURE_USERMSG
#include <stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

#include "io/pictures.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

template <class T>
T header_field(const std::string& contents, std::size_t offset) {
  T field{};
  std::memcpy(&field, contents.substr(offset, sizeof field).data(), sizeof field);
  return field;
}

}  // namespace

Image decode_bmp(const std::string& contents) {
  constexpr std::size_t header_bytes = 54;
  const auto* bytes = reinterpret_cast<const stbi_uc*>(contents.data());
  const int size = static_cast<int>(std::min<std::size_t>(contents.size(), INT_MAX));
  int width = 0;
  int height = 0;
  int channels = 0;
  if (contents.size() < header_bytes || stbi_info_from_memory(bytes, size, &width, &height, &channels) == 0)
    refuse("bad BMP: it is damaged, or compressed");
  // stb reads zeros past the end of a file.
  const std::int64_t bits = header_field<std::uint16_t>(contents, 28);
  const std::int64_t rows = std::abs(std::int64_t{height});
  const std::int64_t stored = size - std::int64_t{header_field<std::uint32_t>(contents, 10)};
  if (rows == 0 || (width * bits + 31) / 32 * 4 > stored / rows) refuse("bad BMP: the file is cut short");

  Image image = image_for({Type::u8, width, rows, channels}, contents, 32);
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(bytes, size, &width, &height, &channels, image.channels), stbi_image_free);
  if (!pixels) refuse("bad BMP: {}", stbi_failure_reason());
  std::copy_n(pixels.get(), image.bytes.size(), image.bytes.begin());
  return bits <= 8 ? grey_if_possible(std::move(image)) : image;
}

std::string encode_bmp(const Image& image) {
  if (image.byte_count() > INT_MAX / 2) refuse("a BMP cannot hold so many pixels; use .npy");
  std::string contents;
  const auto append = [](void* to, void* bytes, int count) {
    static_cast<std::string*>(to)->append(static_cast<char*>(bytes), count);
  };
  if (stbi_write_bmp_to_func(append, &contents, static_cast<int>(image.width), static_cast<int>(image.height),
                             image.channels, image.bytes.data()) == 0)
    refuse("it cannot be encoded");
  return contents;
}

}  // namespace pixelproof
