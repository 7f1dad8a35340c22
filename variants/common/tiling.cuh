// One launch for any batch. The grid is one-dimensional, since only that axis passes 65,535: each plane gets
// the same number of blocks, which stride over that plane's own tiles.
#pragma once

#include <bit>
#include <concepts>

#include "variants/common/kernel.cuh"

namespace pixelproof {

/// A tile's first column and row.
struct Tile {
  int64_t x, y;
};

/// Divides numbers below 2^31 by a multiply: with 2^s >= d, m = ceil(2^(31 + s) / d) errs by less than 1 / d.
class IndexDivider {
 public:
  explicit IndexDivider(unsigned divisor = 1)
      : divisor_(divisor),
        shift_(31 + std::bit_width(divisor - 1)),
        multiplier_(static_cast<unsigned>(ceil_div(uint64_t{1} << shift_, divisor))) {}

  [[nodiscard]] __host__ __device__ unsigned divisor() const { return divisor_; }
  [[nodiscard]] __device__ unsigned quotient(unsigned index) const {
    return static_cast<unsigned>(uint64_t{index} * multiplier_ >> shift_);
  }
  [[nodiscard]] __device__ unsigned remainder(unsigned index) const {
    return index - quotient(index) * divisor_;
  }

 private:
  unsigned divisor_, shift_, multiplier_;
};

/// An image's size, in a kernel's own columns and rows.
struct Extent {
  int64_t columns, rows;
};

class Tiling {
 public:
  /// Tiles of `width` x `height` over `planes` planes of a batch, where a pixel is `columns_per_pixel` wide.
  Tiling(const Batch& batch, int planes, int columns_per_pixel, int width, int height)
      : Tiling(batch, planes, width, height, [=](const ImageRecord& image) {
          return Extent{int64_t{image.width} * columns_per_pixel, image.height};
        }) {}

  /// Likewise, over each image's `extent_of(image)`. The kernel must give `for_each` that same extent.
  template <std::invocable<ImageRecord> ExtentOf>
  Tiling(const Batch& batch, int planes, int width, int height, ExtentOf extent_of)
      : width_(width), height_(height), planes_(planes), by_width_(width) {
    const int distinct = batch.ragged != nullptr ? batch.images : 1;
    int64_t most = 0;
    int64_t total = 0;
    for (int index = 0; index < distinct; ++index) {
      const Extent extent = extent_of(batch.host_image(index));
      const int64_t tiles = ceil_div(extent.columns, width) * ceil_div(extent.rows, height);
      most = greater(most, tiles);
      total += tiles;
    }
    // One huge image among many small ones must not multiply the idle blocks, nor be left to a few.
    constexpr int64_t fills_a_gpu = 1024;
    const int64_t blocks =
        lesser(lesser(most, greater(2 * total / distinct, fills_a_gpu)), INT32_MAX / planes);
    by_blocks_ = IndexDivider(static_cast<unsigned>(blocks));
    turns_ = static_cast<int>(ceil_div(most, blocks));
    one_tile_each_ = distinct == 1 && blocks == most;
    if (one_tile_each_)
      by_across_ = IndexDivider(static_cast<unsigned>(ceil_div(extent_of(batch.first).columns, width)));
  }

  /// Tiles whose columns are samples.
  static Tiling of_samples(const Batch& batch, int width, int height) {
    return {batch, batch.planes(), batch.plane_channels(), width, height};
  }
  /// Tiles whose columns are pixels, over whole images.
  static Tiling of_pixels(const Batch& batch, int width, int height) {
    return {batch, batch.images, 1, width, height};
  }

  /// Each image as one row of `items_of(image)` columns, in tiles of `width`.
  template <class ItemsOf>
  static Tiling of_items(const Batch& batch, int width, ItemsOf items_of) {
    return {batch, batch.images, width, 1,
            [=](const ImageRecord& image) { return Extent{items_of(image), 1}; }};
  }

  [[nodiscard]] unsigned blocks() const { return by_blocks_.divisor() * planes_; }
  [[nodiscard]] __host__ __device__ int width() const { return width_; }
  [[nodiscard]] __host__ __device__ int height() const { return height_; }
  /// With a thread for each element, this thread's place in the tile.
  [[nodiscard]] __device__ int own_x() const { return static_cast<int>(by_width_.remainder(threadIdx.x)); }
  [[nodiscard]] __device__ int own_y() const { return static_cast<int>(by_width_.quotient(threadIdx.x)); }
  /// The plane, or the image, that this block works on.
  [[nodiscard]] __device__ int plane() const { return static_cast<int>(by_blocks_.quotient(blockIdx.x)); }

  /// Calls `visit(tile)` for this block's share of a plane.
  template <class Visit>
  __device__ void for_each(int64_t columns, int rows, Visit visit) const {
    for (int64_t index = by_blocks_.remainder(blockIdx.x);; index += by_blocks_.divisor()) {
      const Tile tile = tile_at(index, columns);
      if (tile.y >= rows) return;
      visit(tile);
      if (one_tile_each_) return;
    }
  }

  /// For a kernel that has no registers for that loop, and is launched once for each turn. Only a ragged or
  /// huge batch has more than one.
  [[nodiscard]] int turns() const { return turns_; }
  /// It lies below the plane if the block has none.
  [[nodiscard]] __device__ Tile tile_in(int turn, int64_t columns) const {
    return tile_at(by_blocks_.remainder(blockIdx.x) + int64_t{turn} * by_blocks_.divisor(), columns);
  }

  /// Calls `visit(column, row)` with one thread for each element; the block has one tile's threads.
  template <class Visit>
  __device__ void for_each_element(int64_t columns, int rows, Visit visit) const {
    for_each(columns, rows, [&](Tile tile) {
      const int64_t x = tile.x + own_x();
      const int64_t y = tile.y + own_y();
      if (x < columns && y < rows) visit(x, y);
    });
  }

  /// The launch that goes with `for_each_element`.
  [[nodiscard]] LaunchShape thread_per_element(std::size_t shared_bytes = 0) const {
    return {blocks(), static_cast<unsigned>(width_ * height_), shared_bytes};
  }

 private:
  [[nodiscard]] __device__ Tile tile_at(int64_t index, int64_t columns) const {
    const int64_t across = one_tile_each_ ? by_across_.divisor() : ceil_div(columns, width_);
    const int64_t down = one_tile_each_ ? by_across_.quotient(static_cast<unsigned>(index)) : index / across;
    return {(index - down * across) * width_, down * height_};
  }

  int width_, height_, planes_, turns_;
  IndexDivider by_width_, by_blocks_, by_across_;
  bool one_tile_each_;  ///< As in any tensor of a usual size, which then needs no division.
};

/// How many blocks of this shape the device runs at once.
template <class Kernel>
int64_t resident_blocks(const Context& context, Kernel kernel, int threads, std::size_t shared_bytes = 0) {
  allow_shared_bytes(kernel, shared_bytes);
  int blocks = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes),
             "find a kernel's occupancy");
  return int64_t{greater(blocks, 1)} * context.multiprocessors();
}

/// Rows per tile, for a kernel that walks down strips: at most about `most`, and such that the last wave of
/// blocks is nearly full, since a few blocks more would cost a whole wave's time.
inline int strip_height(const Batch& batch, int strip_samples, int64_t resident, int least, int most) {
  const int64_t mean_width = batch.pixels / batch.images / batch.tallest + (batch.ragged != nullptr ? 1 : 0);
  const int64_t strips = batch.planes() * ceil_div(mean_width * batch.plane_channels(), strip_samples);
  const int64_t waves = ceil_div(strips * ceil_div<int64_t>(batch.tallest, most), resident);
  return static_cast<int>(
      greater<int64_t>(ceil_div<int64_t>(batch.tallest, waves * resident / strips), least));
}

constexpr int usual_threads = 256;

/// A power of two up to `most`, and no wider than a narrow image needs.
inline int fitting_width(int64_t columns, int most) {
  return static_cast<int>(std::bit_ceil<uint64_t>(lesser<int64_t>(columns, most)));
}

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
