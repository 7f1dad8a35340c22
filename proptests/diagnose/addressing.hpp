// The first stage of a kernel: which sample it finds, when it means the one at (x, y, channel).
#pragma once

#include "ops/host_image.hpp"

namespace pixelproof {

/// Pitches are in samples, and 0 is the right one. What lies outside the image's own samples reads as 0.
struct Addressing {
  enum class Order { as_stored, upside_down, mirrored, by_columns, planes_for_pixels, pixels_for_planes };
  enum class Bits { as_stored, other_sign, other_byte_order };

  std::int64_t pitch = 0;         ///< That by which it steps through packed rows.
  std::int64_t true_pitch = 0;    ///< That of rows which it takes to be packed.
  std::int64_t output_pitch = 0;  ///< That by which it writes packed rows; whole pixels.
  int pixel_step = 0;
  Order order = Order::as_stored;
  Bits bits = Bits::as_stored;

  bool operator==(const Addressing&) const = default;
};

/// `x` may lie beyond the row's ends, and then runs on into the next row.
double sample_found(const Image& image, const Addressing& how, std::int64_t x, std::int64_t y, int channel);

/// The samples of a region inside the image, in its order.
std::vector<double> samples_found(const Image& image, const Addressing& how, const Region& region);

}  // namespace pixelproof
