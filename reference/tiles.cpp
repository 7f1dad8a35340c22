#include "reference/tiles.hpp"

#include "runtime/parallel.hpp"

namespace pixelproof {

using std::int64_t;

std::atomic<int64_t>& tiled_samples() {
  static std::atomic<int64_t> count = 0;
  return count;
}

void for_each_tile(const Shape& shape, int64_t taps, const std::function<void(const Region&)>& work) {
  constexpr int64_t tile_pixels = 8192;
  const int64_t width = std::min(shape.width, tile_pixels / std::min<int64_t>(shape.height, 64));
  const int64_t height = tile_pixels / width;
  const int64_t across = (shape.width + width - 1) / width;
  const int64_t down = (shape.height + height - 1) / height;
  for_each_in_parallel(across * down, shape.samples() * taps, [&](int64_t index) {
    const int64_t x = index % across * width;
    const int64_t y = index / across * height;
    const Region tile{x, y, std::min(width, shape.width - x), std::min(height, shape.height - y)};
    work(tile);
    tiled_samples() += tile.width * tile.height * shape.channels;
  });
}

void for_each_part(const Region& region, int channels, const Samples& wanted, int64_t sparse,
                   const std::function<bool(const Region&, std::span<const int64_t>, int64_t)>& work) {
  if (std::ssize(wanted) > region.width * region.height * channels / sparse) {
    work(region, wanted, 0);
    return;
  }
  for (auto first = wanted.begin(); first != wanted.end();) {
    const int64_t pixel = *first / channels;
    const auto last = std::lower_bound(first, wanted.end(), (pixel + 1) * channels);
    if (!work({region.x + pixel % region.width, region.y + pixel / region.width, 1, 1}, {first, last},
              pixel * channels))
      return;
    first = last;
  }
}

}  // namespace pixelproof
