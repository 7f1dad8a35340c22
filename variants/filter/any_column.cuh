// Samples whose type is known only at run time, so that one copy of the code serves every type.
#pragma once

#include "variants/common/border.cuh"

namespace pixelproof {

/// `on_bits_of`, for samples of so many bytes, or of a type that is `Known`.
template <class Known = void, class Visit>
__device__ void on_bits_of_size(int bytes, const Visit& visit) {
  if constexpr (std::is_void_v<Known>) {
    bytes == 4 ? visit(0U) : (bytes == 2 ? visit(std::uint16_t{}) : visit(uint8_t{}));
  } else {
    visit(BitsOf<Known>{});
  }
}

/// A `Column` of any type.
struct AnyColumn {
  const std::byte* top;  ///< Null for a constant column.
  unsigned constant;

  __device__ AnyColumn(const Plane& in, const BorderRule& border, int sample_bytes, int64_t sample) {
    const int64_t x = pixel_under(sample, in.channels);
    const auto channel = static_cast<int>(sample - x * in.channels);
    const int source = border_index(x, in.width, border.mode);
    top = source == outside ? nullptr : in.data + (int64_t{source} * in.channels + channel) * sample_bytes;
    constant = border_value<unsigned>(border, in.first_channel + channel);
  }
};

}  // namespace pixelproof
