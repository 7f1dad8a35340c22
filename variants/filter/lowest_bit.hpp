// How fine a weight is.
#pragma once

#include <bit>
#include <cstdint>

namespace pixelproof {

/// A normal double is an odd multiple of 2 to this power.
inline int lowest_bit(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return static_cast<int>(bits >> 52 & 0x7ff) - 1075 + std::countr_zero(bits | std::uint64_t{1} << 52);
}

}  // namespace pixelproof
