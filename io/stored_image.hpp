// An image as a file holds it, which may be in a type that no operator takes.
#pragma once

#include <optional>
#include <string>

#include "ops/host_image.hpp"

namespace pixelproof {

/// Holds every int64, uint64 and float64 exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

struct NumberType {
  char kind;  ///< NumPy's: 'u', 'i', 'f' or 'b'.
  int bytes;

  static NumberType of(Type type);
  /// Integers of 8 to 64 bits, floats of 16 to 64, and bool.
  [[nodiscard]] bool is_readable() const;
  /// The operators' type with the same bits, if there is one.
  [[nodiscard]] std::optional<Type> native() const;
  /// As NumPy spells it, such as "float64".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] Number read(const std::uint8_t* address) const;

  bool operator==(const NumberType&) const = default;
};

/// Packed, with interleaved channels. A bool is 0 or 255.
struct StoredImage {
  StoredImage(NumberType type, std::int64_t width, std::int64_t height, int channels);
  explicit StoredImage(Image image);

  [[nodiscard]] Shape shape_as(Type other) const { return {other, width, height, channels}; }
  [[nodiscard]] std::int64_t samples() const { return width * height * channels; }
  [[nodiscard]] Number get(std::int64_t sample) const { return type.read(&bytes[sample * type.bytes]); }
  /// Such as "x 1, y 0, channel 2 is 0.5".
  [[nodiscard]] std::string describe(std::int64_t sample) const;
  /// The first sample that `other` cannot hold exactly.
  [[nodiscard]] std::optional<std::int64_t> first_outside(Type other) const;

  bool operator==(const StoredImage&) const = default;

  NumberType type;
  std::int64_t width, height;
  int channels;
  std::vector<std::uint8_t> bytes;
};

/// A volume's slices, one below the other. They are emptied.
StoredImage stacked(std::vector<StoredImage>& slices);

/// The sample of a floating type that is nearest.
double nearest_float(Type type, Number value);

/// Whether a sample of the type can have just this value.
bool holds(Type type, Number value);

/// Refuses a sample that an integer type cannot hold. A float rounds, so ask `first_outside` first.
Image as_image(StoredImage stored, Type type);

/// `s32` labels that are zero, or equal, just where the stored ones are. Those that fit keep their values.
/// Refuses a sample that is not a whole number. With `from_zero`, 0 is a label too, so they move up by one.
Image as_labels(const StoredImage& stored, bool from_zero = false);

}  // namespace pixelproof
