#include "harness/patterns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/hash.hpp"

namespace pixelproof {
namespace {

using std::int64_t;

template <class IsSet>
Image mask_where(int64_t width, int64_t height, IsSet is_set) {
  Image mask({Type::u8, width, height, 1});
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) mask.bytes[y * width + x] = is_set(x, y) ? 255 : 0;
  }
  return mask;
}

/// Every other ring is set. Each is cut below its top left corner, and led inward from below the cut.
bool on_spiral(int64_t x, int64_t y, int64_t width, int64_t height) {
  const int64_t ring = std::min({x, y, width - 1 - x, height - 1 - y});
  return (ring % 2 == 0) != (x == ring && y == ring + 1);
}

/// How far along the Hilbert curve of a square of `side` a cell lies.
int64_t hilbert_distance(int64_t x, int64_t y, int64_t side) {
  int64_t distance = 0;
  for (int64_t half = side / 2; half > 0; half /= 2) {
    const bool right = (x & half) != 0;
    const bool lower = (y & half) != 0;
    distance += half * half * ((right ? 3 : 0) ^ (lower ? 1 : 0));
    if (!lower) std::tie(x, y) = right ? std::pair(~y, ~x) : std::pair(y, x);
  }
  return distance;
}

/// Cells are at even coordinates, and the pixel between two is set when the curve steps from one to the
/// other.
bool on_hilbert(int64_t x, int64_t y, int64_t side) {
  if (x % 2 == y % 2) return x % 2 == 0;
  return std::abs(hilbert_distance(x / 2, y / 2, side) - hilbert_distance((x + 1) / 2, (y + 1) / 2, side)) ==
         1;
}

/// Smooth noise over a threshold, with ragged edges, like a thresholded photograph.
bool in_blob(int64_t x, int64_t y) {
  double level = 0;
  for (const int64_t cell : {64, 16, 4}) {
    const auto corner = [&](int dx, int dy) {
      return static_cast<double>(fold(fold(cell, x / cell + dx), y / cell + dy) >> 56) - 127.5;
    };
    const auto share = [&](int64_t at) { return static_cast<double>(at % cell) / static_cast<double>(cell); };
    const auto along = [&](int dy) { return corner(0, dy) + share(x) * (corner(1, dy) - corner(0, dy)); };
    level += std::sqrt(cell) * (along(0) + share(y) * (along(1) - along(0)));
  }
  return level > 150;
}

}  // namespace

Image pattern_mask(Pattern pattern, int64_t width, int64_t height) {
  const auto side = static_cast<int64_t>(std::bit_ceil<std::uint64_t>(std::max(width, height) / 2 + 1));
  return mask_where(width, height, [&](int64_t x, int64_t y) {
    switch (pattern) {
      case Pattern::spiral:
        return on_spiral(x, y, width, height);
      case Pattern::serpentine:
        return x % 2 == 0 || y == (x % 4 == 1 ? height - 1 : 0);
      case Pattern::hilbert:
        return on_hilbert(x, y, side);
      case Pattern::comb:
        return x % 2 == 0 || y == height - 1;
      case Pattern::checkerboard:
        return (x + y) % 2 == 0;
      case Pattern::dots:
        return x % 2 == 0 && y % 2 == 0;
      case Pattern::diagonals:
        return (x - y) % 8 == 0 || (x + y) % 32 == 31;  // Through the corners of every tile.
      case Pattern::blobs:
        return in_blob(x, y);
      default:
        return pattern == Pattern::full;
    }
  });
}

Image random_mask(int64_t width, int64_t height, int granularity, int density, std::uint64_t seed) {
  return mask_where(width, height, [&](int64_t x, int64_t y) {
    return static_cast<int>(fold(fold(seed, y / granularity), x / granularity) % 100) < density;
  });
}

Image random_classes(const Shape& shape, int granularity, int classes, std::uint64_t seed) {
  Image image(shape);
  for (int64_t y = 0; y < shape.height; ++y) {
    for (int64_t x = 0; x < shape.width; ++x)
      image.set(shape.index(x, y, 0),
                static_cast<double>(1 + fold(fold(seed, y / granularity), x / granularity) % classes));
  }
  return image;
}

}  // namespace pixelproof
