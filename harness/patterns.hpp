// Masks that are hard to label. Each is one channel of `u8`, 0 or 255, unless it is of classes.
#pragma once

#include "ops/host_image.hpp"
#include "ops/names.hpp"

namespace pixelproof {

enum class Pattern { spiral, serpentine, hilbert, comb, checkerboard, dots, diagonals, full, empty, blobs };

constexpr auto names_of(Pattern /*tag*/) {
  return words("spiral", "serpentine", "hilbert", "comb", "checkerboard", "dots", "diagonals", "full",
               "empty", "blobs");
}

Image pattern_mask(Pattern pattern, std::int64_t width, std::int64_t height);

/// Cells of `granularity` a side, each set with a chance of `density` percent.
Image random_mask(std::int64_t width, std::int64_t height, int granularity, int density, std::uint64_t seed);

/// Cells of `granularity` a side, each of a class from 1 to `classes`.
Image random_classes(const Shape& shape, int granularity, int classes, std::uint64_t seed);

}  // namespace pixelproof
