#include "proptests/diagnose/addressing.hpp"

#include <algorithm>

namespace pixelproof {
namespace {

std::int64_t index_found(const Shape& shape, const Addressing& how, std::int64_t x, std::int64_t y,
                         int channel) {
  using enum Addressing::Order;
  const std::int64_t row = shape.width * shape.channels;
  if (how.order == upside_down) y = shape.height - 1 - y;
  if (how.order == mirrored) x = shape.width - 1 - x;
  if (how.order == by_columns) return (x * shape.height + y) * shape.channels + channel;
  if (how.order == planes_for_pixels) return channel * shape.pixels() + y * shape.width + x;
  const std::int64_t index = y * (how.pitch != 0 ? how.pitch : row) +
                             x * (how.pixel_step != 0 ? how.pixel_step : shape.channels) + channel;
  if (how.order == pixels_for_planes) return index % shape.pixels() * shape.channels + index / shape.pixels();
  if (how.true_pitch == 0) return index;
  return index % how.true_pitch < row ? index / how.true_pitch * row + index % how.true_pitch : -1;
}

}  // namespace

double sample_found(const Image& image, const Addressing& how, std::int64_t x, std::int64_t y, int channel) {
  const std::int64_t index = index_found(image, how, x, y, channel);
  if (index < 0 || index >= image.samples()) return 0;
  if (how.bits == Addressing::Bits::as_stored) return image.get(index);
  if (how.bits == Addressing::Bits::other_sign) {
    const double value = image.get(index);
    const double period = highest_of(image.type) - lowest_of(image.type) + 1;
    return value < 0 ? value + period : (value >= period / 2 ? value - period : value);
  }
  return with_any_type(image.type, [&]<class T>(T value) -> double {
    std::reverse_copy(image.address(index), image.address(index + 1),
                      reinterpret_cast<std::uint8_t*>(&value));
    return value;
  });
}

std::vector<double> samples_found(const Image& image, const Addressing& how, const Region& region) {
  std::vector<double> samples(region.width * region.height * image.channels);
  double* next = samples.data();
  const bool is_plain = how == Addressing{};
  for (std::int64_t y = region.y; y < region.y + region.height; ++y) {
    if (is_plain) {
      with_any_type(image.type, [&]<class T>(T) {
        const auto* row = reinterpret_cast<const T*>(image.address(image.index(region.x, y, 0)));
        next = std::copy_n(row, region.width * image.channels, next);
      });
      continue;
    }
    for (std::int64_t x = region.x; x < region.x + region.width; ++x) {
      for (int channel = 0; channel < image.channels; ++channel)
        *next++ = sample_found(image, how, x, y, channel);
    }
  }
  return samples;
}

}  // namespace pixelproof
