// Sums for a component, on their way from pixels to a row of the table. They are integers, so no order
// matters.
#pragma once

#include <pixelproof/label.hpp>

#include "variants/common/chunks.cuh"
#include "variants/common/tiling.cuh"

namespace pixelproof {

/// Some pixels of one component, relative to the corner of a tile of up to 256 x 256.
struct Part {
  unsigned area = 0, sum_x = 0, sum_y = 0;
  unsigned left = ~0U, right = 0, bottom = 0;
  unsigned first = ~0U;  ///< y << 16 | x

  __device__ static Part run(unsigned x, unsigned y, unsigned length) {
    return {length, length * (2 * x + length - 1) / 2, length * y, x, x + length - 1, y, y << 16 | x};
  }

  __device__ void add(const Part& other) {
    *this = {area + other.area,         sum_x + other.sum_x,         sum_y + other.sum_y,
             lesser(left, other.left),  greater(right, other.right), greater(bottom, other.bottom),
             lesser(first, other.first)};
  }

  /// The parts of these lanes, together.
  [[nodiscard]] __device__ Part across(unsigned lanes) const {
    return {__reduce_add_sync(lanes, area), __reduce_add_sync(lanes, sum_x), __reduce_add_sync(lanes, sum_y),
            __reduce_min_sync(lanes, left), __reduce_max_sync(lanes, right), __reduce_max_sync(lanes, bottom),
            __reduce_min_sync(lanes, first)};
  }
};

/// A whole component so far, in place of its row. All zeros is empty: a minimum is kept as its complement's
/// maximum.
struct alignas(ComponentStats) Tally {
  unsigned area, not_left, right, bottom, not_first, image;
  unsigned long long sum_x, sum_y;
  unsigned long long unused[3];
};
static_assert(sizeof(Tally) == sizeof(ComponentStats));

/// One image's tallies, by key. Key 0 is background.
struct ImageTallies {
  Tally* first;
  int64_t room;  ///< Keys above this have no row.
  int image, width;

  __device__ void add(unsigned key, const Part& part, Tile tile) const {
    if (key > room) return;
    Tally& tally = first[key - 1];
    const auto x = static_cast<unsigned>(tile.x);
    const auto y = static_cast<unsigned>(tile.y);
    atomicAdd(&tally.area, part.area);
    atomicAdd(&tally.sum_x, part.sum_x + 1ULL * part.area * x);
    atomicAdd(&tally.sum_y, part.sum_y + 1ULL * part.area * y);
    atomicMax(&tally.not_left, ~(x + part.left));
    atomicMax(&tally.right, x + part.right);
    atomicMax(&tally.bottom, y + part.bottom);
    atomicMax(&tally.not_first, ~((y + (part.first >> 16)) * width + x + (part.first & 0xffff)));
    if (image != 0) atomicMax(&tally.image, static_cast<unsigned>(image));
  }
};

__device__ inline ComponentStats row_of(const Tally& tally, int image, unsigned label, int width) {
  const auto first = static_cast<int>(~tally.not_first);
  const auto left = static_cast<int>(~tally.not_left);
  const int top = first / width;
  return {image,
          label,
          static_cast<int>(tally.area),
          left,
          top,
          static_cast<int>(tally.right) - left + 1,
          static_cast<int>(tally.bottom) - top + 1,
          first,
          static_cast<int64_t>(tally.sum_x),
          static_cast<int64_t>(tally.sum_y),
          static_cast<double>(tally.sum_x) / tally.area,
          static_cast<double>(tally.sum_y) / tally.area};
}

/// A tally does not hold its label: that is read from its first pixel.
__device__ inline ComponentStats finished(const Tally& tally, const Batch& labels) {
  const Plane plane = labels.plane(static_cast<int>(tally.image));
  const unsigned first = ~tally.not_first;
  return row_of(tally, plane.image, plane.row<unsigned>(first / plane.width)[first % plane.width],
                plane.width);
}

__device__ inline void publish_count(const StatsTable& table, int64_t count, std::uint32_t* flag) {
  *table.count = count;
  if (count > table.capacity) raise_flag(flag, flag_table_full);
}

/// When every key up to the table's count is present, the tallies can be the table's own rows.
/// These two kernels come before and after the adding.
template <bool finishing>
__global__ void visit_rows(StatsTable table, Batch labels) {
  const int64_t rows = lesser(*table.count, table.capacity);
  for_each_chunk(rows, [&](int64_t /*chunk*/, int64_t row) {
    if (row >= rows) return;

    table.rows[row] =
        finishing ? finished(reinterpret_cast<const Tally*>(table.rows)[row], labels) : ComponentStats{};
  });
}

template <class Add>
void tally_in_rows(Context& context, const StatsTable& table, const Batch& labels, Add add) {
  const LaunchShape shape = chunk_grid(context, lesser(table.capacity, labels.pixels));
  launch(context, shape, visit_rows<false>, table, labels);
  add();
  launch(context, shape, visit_rows<true>, table, labels);
}

}  // namespace pixelproof
