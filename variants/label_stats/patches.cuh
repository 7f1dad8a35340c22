// A thread walks down a band of its block's tile, a patch of 4 x 4 labels at a time.
//
//     thread    0         1         2
//     band 0  | 7 7 7 7 | 7 7 0 9 | 9 9 9 9 | ...     A patch seldom has more than two labels, and each is
//             | 7 7 7 7 | 7 0 0 0 | 9 9 0 0 | ...     dealt with once for all its pixels there.
//               ...
//     band 1  | 32      | 33      | 34      | ...
#pragma once

#include "variants/common/groups.cuh"
#include "variants/label_stats/load_once.cuh"
#include "variants/label_stats/waves.cuh"

namespace pixelproof {

constexpr int patch_side = 4;
constexpr int patch_pixels = patch_side * patch_side;

struct Patch {
  /// Pixels beyond the first `columns` and `rows` are background.
  __device__ static Patch load(const std::byte* corner, int64_t pitch, int columns, int rows,
                               bool is_aligned) {
    Patch patch;
    if (is_aligned && columns == patch_side && rows >= patch_side) {
#pragma unroll
      for (int y = 0; y < patch_side; ++y) {
        const uint4 row = load_once(reinterpret_cast<const uint4*>(corner + y * pitch));
        memcpy(patch.labels + y * patch_side, &row, sizeof row);
      }
      return patch;
    }
#pragma unroll
    for (int i = 0; i < patch_pixels; ++i) {
      const auto* row = reinterpret_cast<const unsigned*>(corner + i / patch_side * pitch);
      patch.labels[i] =
          i % patch_side < columns && i / patch_side < rows ? load_once(row + i % patch_side) : 0;
    }
    return patch;
  }

  /// The least label above this one, or 0. Less `label` + 1, the others wrap round to the top.
  [[nodiscard]] __device__ unsigned next_after(unsigned label) const {
    unsigned gaps[] = {~0U, ~0U};
#pragma unroll
    for (int i = 0; i < patch_pixels; ++i) gaps[i % 2] = __viaddmin_u32(labels[i], ~label, gaps[i % 2]);
    const unsigned next = lesser(gaps[0], gaps[1]) + label + 1;
    return next > label ? next : 0;
  }

  unsigned labels[patch_pixels];
};

/// A thread's part of a tile, from the tile's corner.
struct Band {
  /// Calls `visit(rows_left)` for each patch. The warp meets at each, or lanes that part would stay apart.
  template <class Visit>
  __device__ void for_each_patch(Visit visit) const {
#pragma unroll 1
    for (int left = rows; __any_sync(all_lanes, left > 0); left -= patch_side) {
      if (left > 0) visit(left);
    }
  }

  int x, top, columns, rows;
};

class PatchTiling : public Tiling {
 public:
  /// `sharers` neighbouring threads take each patch. A tile has at most `pixels`, or else one patch for each
  /// thread.
  static PatchTiling of(const Batch& batch, int planes, int sharers, int64_t resident, int64_t pixels) {
    const int patches = usual_threads / sharers;
    const auto columns = ceil_div<int64_t>(batch.widest, patch_side);
    const int64_t wanted_bands =
        lesser(ceil_div<int64_t>(batch.tallest, patch_side), ceil_div(patches, warp_size));
    const int64_t most_across = patches / wanted_bands;
    // An even number of patches fills whole sectors.
    const auto across = static_cast<int>(lesser(
        ceil_div(ceil_div(columns, ceil_div(columns, most_across)), 2) * 2, lesser(most_across, columns)));
    const int width = across * patch_side;
    const int bands = patches / across;
    const int step = bands * patch_side;
    const int64_t rows = batch.tallest;
    const int64_t strips = planes * ceil_div(ceil_div(batch.pixels / batch.images, rows), width);
    const int64_t most_rows = greater<int64_t>(pixels / width / step, 1) * step;
    const int64_t down = blocks_for_each(strips, ceil_div(rows, most_rows), resident);
    const auto height = static_cast<int>(ceil_div(ceil_div(rows, down), step) * step);
    return {Tiling(batch, planes, 1, width, height), sharers, across, bands};
  }

  [[nodiscard]] __device__ int sharers() const { return static_cast<int>(by_sharers_.divisor()); }
  [[nodiscard]] __device__ int sharer() const { return static_cast<int>(by_sharers_.remainder(threadIdx.x)); }

  [[nodiscard]] __device__ Band band(int width, int height, Tile tile) const {
    const unsigned patch = by_sharers_.quotient(threadIdx.x);
    const int rows = lesser(height - static_cast<int>(tile.y), this->height());
    const int each = (static_cast<int>(by_bands_.quotient((rows - 1) / patch_side)) + 1) * patch_side;
    const int x = static_cast<int>(by_across_.remainder(patch)) * patch_side;
    const int top = static_cast<int>(by_across_.quotient(patch)) * each;
    const int columns = lesser(width - static_cast<int>(tile.x) - x, patch_side);
    return {x, top, columns, columns > 0 ? lesser(rows - top, each) : 0};
  }

 private:
  PatchTiling(const Tiling& tiles, int sharers, int across, int bands)
      : Tiling(tiles), by_sharers_(sharers), by_across_(across), by_bands_(bands) {}

  IndexDivider by_sharers_, by_across_, by_bands_;
};

}  // namespace pixelproof
