// One launch for any batch. The grid is one-dimensional, since only that axis passes 65,535: each plane gets the
// same number of blocks, which stride over that plane's own tiles.
#pragma once

#include <bit>

#include "variants/common/kernel.cuh"

namespace pixelproof {

/// A tile's first column and row.
struct Tile {
  int64_t x, y;
};

class Tiling {
 public:
  /// Tiles of `width` x `height` over `planes` planes of a batch, where a pixel is `columns_per_pixel` wide.
  Tiling(const Batch& batch, int planes, int columns_per_pixel, int width, int height)
      : Tiling(batch, planes, width, height, [=](const ImageRecord& image) {
          return ceil_div(int64_t{image.width} * columns_per_pixel, width) * ceil_div<int64_t>(image.height, height);
        }) {}

  /// Likewise, where an image has `tiles_of(image)` tiles.
  template <class TilesOf>
  Tiling(const Batch& batch, int planes, int width, int height, TilesOf tiles_of) : width_(width), height_(height), planes_(planes) {
    const int distinct = batch.ragged != nullptr ? batch.images : 1;
    int64_t most = 0;
    int64_t total = 0;
    for (int index = 0; index < distinct; ++index) {
      const int64_t tiles = tiles_of(batch.host_image(index));
      most = greater(most, tiles);
      total += tiles;
    }
    // One huge image among many small ones must not multiply the idle blocks, nor be left to a few.
    constexpr int64_t fills_a_gpu = 1024;
    const int64_t enough = greater(2 * total / distinct, fills_a_gpu);
    blocks_per_plane_ = static_cast<unsigned>(lesser(lesser(most, enough), INT32_MAX / planes));
  }

  /// Tiles whose columns are samples.
  static Tiling of_samples(const Batch& batch, int width, int height) {
    return {batch, batch.planes(), batch.plane_channels(), width, height};
  }
  /// Tiles whose columns are pixels, over whole images.
  static Tiling of_pixels(const Batch& batch, int width, int height) { return {batch, batch.images, 1, width, height}; }

  /// Each image as one row of `items_of(image)` columns, in tiles of `width`.
  template <class ItemsOf>
  static Tiling of_items(const Batch& batch, int width, ItemsOf items_of) {
    return {batch, batch.images, width, 1, [=](const ImageRecord& image) { return ceil_div<int64_t>(items_of(image), width); }};
  }

  [[nodiscard]] unsigned blocks() const { return blocks_per_plane_ * planes_; }
  [[nodiscard]] __host__ __device__ int width() const { return width_; }
  [[nodiscard]] __host__ __device__ int height() const { return height_; }
  /// The plane, or the image, that this block works on.
  [[nodiscard]] __device__ int plane() const { return static_cast<int>(blockIdx.x / blocks_per_plane_); }

  /// Calls `visit(tile)` for this block's share of a plane.
  template <class Visit>
  __device__ void for_each(int64_t columns, int rows, Visit visit) const {
    const int64_t across = ceil_div(columns, width_);
    for (int64_t index = blockIdx.x % blocks_per_plane_;; index += blocks_per_plane_) {
      const int64_t down = index / across;
      if (down * height_ >= rows) return;
      visit(Tile{(index - down * across) * width_, down * height_});
    }
  }

  /// Calls `visit(column, row)` with one thread for each element; the block has one tile's threads.
  template <class Visit>
  __device__ void for_each_element(int64_t columns, int rows, Visit visit) const {
    for_each(columns, rows, [&](Tile tile) {
      const int64_t x = tile.x + thread_rank() % width_;
      const int64_t y = tile.y + thread_rank() / width_;
      if (x < columns && y < rows) visit(x, y);
    });
  }

  /// The launch that goes with `for_each_element`.
  [[nodiscard]] LaunchShape thread_per_element(std::size_t shared_bytes = 0) const {
    return {blocks(), static_cast<unsigned>(width_ * height_), shared_bytes};
  }

 private:
  int width_, height_, planes_;
  unsigned blocks_per_plane_;
};

/// How many blocks of this shape the device runs at once.
template <class Kernel>
int64_t resident_blocks(const Context& context, Kernel kernel, int threads, std::size_t shared_bytes = 0) {
  int blocks = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes), "find a kernel's occupancy");
  return int64_t{greater(blocks, 1)} * context.multiprocessors();
}

/// Rows per tile, for a kernel that walks down strips: at most about `most`, and such that the last wave of blocks is
/// nearly full, since a few blocks more would cost a whole wave's time.
inline int strip_height(const Batch& batch, int strip_samples, int64_t resident, int least, int most) {
  const int64_t mean_width = batch.pixels / batch.images / batch.tallest + (batch.ragged != nullptr ? 1 : 0);
  const int64_t strips = batch.planes() * ceil_div(mean_width * batch.plane_channels(), strip_samples);
  const int64_t waves = ceil_div(strips * ceil_div<int64_t>(batch.tallest, most), resident);
  return static_cast<int>(greater<int64_t>(ceil_div<int64_t>(batch.tallest, waves * resident / strips), least));
}

constexpr int usual_threads = 256;

/// A power of two up to `most`, and no wider than a narrow image needs.
inline int fitting_width(int64_t columns, int most) { return static_cast<int>(std::bit_ceil<uint64_t>(lesser<int64_t>(columns, most))); }

/// The usual tiles for a thread per sample.
inline Tiling sample_tiles(const Batch& batch) {
  const int width = fitting_width(int64_t{batch.widest} * batch.plane_channels(), warp_size);
  return Tiling::of_samples(batch, width, usual_threads / width);
}
inline Tiling pixel_tiles(const Batch& batch) {
  const int width = fitting_width(batch.widest, warp_size);
  return Tiling::of_pixels(batch, width, usual_threads / width);
}

}  // namespace pixelproof
