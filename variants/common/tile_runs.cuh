// One tile for each block, and no loop. That suits kernels whose threads do little: `Tiling`'s loop makes the
// compiler keep all that it could use again, which costs registers.
#pragma once

#include "variants/common/tiling.cuh"

namespace pixelproof {

/// Some planes in turn, each with the tiles of the widest by those of the tallest. So a tile may lie outside.
class TileRun {
 public:
  TileRun(int first, int planes, Extent tiles)
      : first_(first), planes_(planes), by_tiles_(tiles.columns * tiles.rows), by_across_(tiles.columns) {}

  [[nodiscard]] unsigned blocks() const { return by_tiles_.divisor() * planes_; }
  [[nodiscard]] __device__ int plane() const {
    return first_ + static_cast<int>(by_tiles_.quotient(blockIdx.x));
  }
  /// This block's place in its plane, in tiles.
  [[nodiscard]] __device__ unsigned across() const {
    return by_across_.remainder(by_tiles_.remainder(blockIdx.x));
  }
  [[nodiscard]] __device__ unsigned down() const {
    return by_across_.quotient(by_tiles_.remainder(blockIdx.x));
  }

 private:
  int first_, planes_;
  IndexDivider by_tiles_, by_across_;
};

/// Calls `launch_run(run)` once; or more often, if sizes differ so much that idle blocks would cost more than
/// a launch. `tiles_of(image)` gives the tiles of each of an image's planes.
template <class TilesOf, class Launch>
void for_each_run(const Batch& batch, int planes_per_image, TilesOf tiles_of, Launch launch_run) {
  constexpr int64_t worth_a_launch = 4096;
  const int planes = batch.images * planes_per_image;
  for (int first = 0, end = 0; first < planes; first = end) {
    Extent tiles = tiles_of(batch.host_image(first / planes_per_image));
    int64_t busy = tiles.columns * tiles.rows;
    end = first +
          (batch.ragged != nullptr ? 1 : static_cast<int>(lesser<int64_t>(planes - first, INT32_MAX / busy)));
    for (; batch.ragged != nullptr && end < planes; ++end) {
      const Extent own = tiles_of(batch.host_image(end / planes_per_image));
      const Extent wider{greater(tiles.columns, own.columns), greater(tiles.rows, own.rows)};
      busy += own.columns * own.rows;
      if (wider.columns * wider.rows >
          lesser<int64_t>(4 * busy + worth_a_launch, INT32_MAX) / (end + 1 - first))
        break;
      tiles = wider;
    }
    launch_run(TileRun(first, end - first, tiles));
  }
}

}  // namespace pixelproof
