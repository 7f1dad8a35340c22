#include "io/stored_image.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <unordered_set>
#include <utility>

#include "ops/names.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

template <class T>
T load(const std::uint8_t* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class One, class Two, class Four, class Eight>
Number load_integer(const std::uint8_t* address, int bytes) {
  if (bytes <= 2) return bytes == 1 ? load<One>(address) : load<Two>(address);
  return bytes == 4 ? load<Four>(address) : load<Eight>(address);
}

bool is_whole(Number value) { return std::isfinite(value) && value == std::rint(value); }

}  // namespace

NumberType NumberType::of(Type type) { return {traits_of(type).kind, size_of(type)}; }

bool NumberType::is_readable() const {
  if (kind == 'b') return bytes == 1;
  const bool integer = kind == 'u' || kind == 'i';
  return (integer && bytes == 1) || ((integer || kind == 'f') && (bytes == 2 || bytes == 4 || bytes == 8));
}

std::optional<Type> NumberType::native() const {
  if (kind == 'b') return Type::u8;
  for (const Type type : AllTypes::all) {
    if (of(type) == *this) return type;
  }
  return std::nullopt;
}

std::string NumberType::name() const {
  if (kind == 'b') return "bool";
  return fmt::format("{}{}{}", kind == 'u' ? "u" : "", kind == 'f' ? "float" : "int", 8 * bytes);
}

Number NumberType::read(const std::uint8_t* address) const {
  if (kind == 'i') return load_integer<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(address, bytes);
  if (kind != 'f')
    return load_integer<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(address, bytes);
  if (bytes == 2) return float{load<Half>(address)};
  return bytes == 4 ? load<float>(address) : load<double>(address);
}

StoredImage::StoredImage(NumberType type, std::int64_t width, std::int64_t height, int channels)
    : type(type), width(width), height(height), channels(channels), bytes(samples() * type.bytes) {}

StoredImage::StoredImage(Image image)
    : type(NumberType::of(image.type)),
      width(image.width),
      height(image.height),
      channels(image.channels),
      bytes(std::move(image.bytes)) {}

std::string StoredImage::describe(std::int64_t sample) const {
  const Number value = get(sample);
  return fmt::format(
      "x {}, y {}, channel {} is {}", sample / channels % width, sample / channels / width, sample % channels,
      type.kind == 'f' ? fmt::to_string(static_cast<double>(value)) : fmt::format("{:.0f}", value));
}

std::optional<std::int64_t> StoredImage::first_outside(Type other) const {
  if (type.native() == other) return std::nullopt;
  for (std::int64_t sample = 0; sample < samples(); ++sample) {
    if (!holds(other, get(sample))) return sample;
  }
  return std::nullopt;
}

StoredImage stacked(std::vector<StoredImage>& slices) {
  StoredImage tall(slices.front().type, slices.front().width, 0, slices.front().channels);
  for (StoredImage& slice : slices) {
    if (slice.type != tall.type || slice.shape_as(Type::u8) != slices.front().shape_as(Type::u8))
      refuse("a volume's slices must have one size and one type, but slice {} differs",
             &slice - slices.data());
    tall.height += slice.height;
    std::ranges::copy(std::exchange(slice.bytes, {}), std::back_inserter(tall.bytes));
  }
  return tall;
}

double nearest_float(Type type, Number value) {
  // By way of the nearest double, it could be rounded twice. The odd one of the two around it cannot.
  auto odd = static_cast<double>(value);
  if (odd != value && std::isfinite(odd) && std::bit_cast<std::uint64_t>(odd) % 2 == 0)
    odd = std::nextafter(odd, value > odd ? HUGE_VAL : -HUGE_VAL);
  return with_type_among(FloatTypes{}, type, [&]<class T>(T) -> double { return static_cast<T>(odd); });
}

bool holds(Type type, Number value) {
  if (is_floating(type)) return std::isnan(value) || nearest_float(type, value) == value;
  return value >= lowest_of(type) && value <= highest_of(type) && is_whole(value);
}

Image as_image(StoredImage stored, Type type) {
  Image image;
  static_cast<Shape&>(image) = stored.shape_as(type);
  if (stored.type.native() == type) {
    image.bytes = std::move(stored.bytes);
    return image;
  }
  image.bytes.resize(image.byte_count());
  for (std::int64_t sample = 0; sample < image.samples(); ++sample) {
    const Number value = stored.get(sample);
    if (!is_floating(type) && !holds(type, value))
      refuse("{}, which {} cannot hold", stored.describe(sample), name_of(type));
    image.set(sample, is_floating(type) ? nearest_float(type, value) : static_cast<double>(value));
  }
  return image;
}

Image as_labels(const StoredImage& stored, bool from_zero) {
  Image labels(stored.shape_as(Type::s32));
  std::vector<std::int64_t> too_wide;
  std::unordered_set<double> negatives;
  for (std::int64_t sample = 0; sample < labels.samples(); ++sample) {
    Number label = stored.get(sample);
    if (!is_whole(label)) refuse("{}, but a label or a mask must be a whole number", stored.describe(sample));
    if (from_zero && label >= 0) ++label;
    if (holds(Type::s32, label)) {
      labels.set(sample, static_cast<double>(label));
      if (label < 0) negatives.insert(static_cast<double>(label));
    } else {
      too_wide.push_back(sample);
    }
  }
  // An image has too few pixels to use up the negative numbers.
  std::map<Number, double> stand_ins;
  double spare = 0;
  for (const std::int64_t sample : too_wide) {
    double& stand_in = stand_ins[stored.get(sample)];
    while (stand_in == 0 || negatives.contains(stand_in)) stand_in = --spare;
    labels.set(sample, stand_in);
  }
  return labels;
}

}  // namespace pixelproof
