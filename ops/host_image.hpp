// One image in host memory, as the reference, the files and the verifier hold it.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "ops/sample_type.hpp"

namespace pixelproof {

struct Region {
  std::int64_t x, y, width, height;
};

struct Shape {
  Type type = Type::u8;
  std::int64_t width = 0, height = 0;
  int channels = 1;

  [[nodiscard]] std::int64_t pixels() const { return width * height; }
  [[nodiscard]] std::int64_t samples() const { return pixels() * channels; }
  [[nodiscard]] std::int64_t byte_count() const { return samples() * size_of(type); }
  [[nodiscard]] Region whole() const { return {0, 0, width, height}; }
  [[nodiscard]] std::int64_t index(std::int64_t x, std::int64_t y, int channel) const {
    return (y * width + x) * channels + channel;
  }
  bool operator==(const Shape&) const = default;
};

struct SamplePlace {
  SamplePlace(const Shape& shape, std::int64_t sample)
      : x(sample / shape.channels % shape.width),
        y(sample / shape.channels / shape.width),
        channel(static_cast<int>(sample % shape.channels)) {}
  std::int64_t x, y;
  int channel;
};

/// Packed, with interleaved channels.
struct Image : Shape {
  Image() = default;
  explicit Image(const Shape& shape) : Shape(shape), bytes(shape.byte_count()) {}

  [[nodiscard]] const Shape& shape() const { return *this; }
  [[nodiscard]] std::uint8_t* address(std::int64_t sample) { return bytes.data() + sample * size_of(type); }
  [[nodiscard]] const std::uint8_t* address(std::int64_t sample) const {
    return bytes.data() + sample * size_of(type);
  }

  [[nodiscard]] double get(std::int64_t sample) const {
    return with_any_type(type, [&]<class T>(T value) -> double {
      std::memcpy(&value, address(sample), sizeof value);
      return value;
    });
  }
  /// The type must be able to hold `value`, except that a float rounds.
  void set(std::int64_t sample, double value) {
    with_any_type(type, [&]<class T>(T) {
      const auto narrow = static_cast<T>(value);
      std::memcpy(address(sample), &narrow, sizeof narrow);
    });
  }
  /// Copies the bits, which `get` and `set` would not keep for a signalling NaN.
  void copy_sample(std::int64_t sample, const Image& from, std::int64_t from_sample) {
    std::memcpy(address(sample), from.address(from_sample), size_of(type));
  }

  [[nodiscard]] Image cropped(const Region& region) const {
    Image part({type, region.width, region.height, channels});
    for (std::int64_t y = 0; y < region.height; ++y) {
      std::memcpy(part.address(part.index(0, y, 0)), address(index(region.x, region.y + y, 0)),
                  region.width * channels * size_of(type));
    }
    return part;
  }

  bool operator==(const Image&) const = default;

  std::vector<std::uint8_t> bytes;
};

}  // namespace pixelproof
