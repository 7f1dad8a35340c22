// Sums for a component, on their way from pixels to a row of the table. They are integers, so no order
// matters.
#pragma once

#include <pixelproof/label.hpp>

#include "variants/label_stats/ranks.cuh"

namespace pixelproof {

/// Some pixels of one component, relative to the corner of a tile of up to 2^15 a side.
struct Part {
  static constexpr int most_pixels = 1 << 17;  ///< Of a tile, so that the sums fit.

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
    return {sum_among(lanes, area),   sum_among(lanes, sum_x),      sum_among(lanes, sum_y),
            least_among(lanes, left), greatest_among(lanes, right), greatest_among(lanes, bottom),
            least_among(lanes, first)};
  }
};

/// A whole component so far, in place of its row. All zeros is empty: a minimum is kept as its complement's
/// maximum.
struct alignas(ComponentStats) Tally {
  static constexpr int team = 4;

  __device__ static Tally of(const Part& part, Tile tile, int width, unsigned image) {
    const auto x = static_cast<unsigned>(tile.x);
    const auto y = static_cast<unsigned>(tile.y);
    return {part.area,
            part.sum_x + 1ULL * part.area * x,
            part.sum_y + 1ULL * part.area * y,
            0,
            ~(x + part.left),
            x + part.right,
            y + part.bottom,
            ~((y + (part.first >> 16)) * width + x + (part.first & 0xffff)),
            image};
  }

  __device__ static Tally in_slice(const Part& part, Tile tile, const Plane& slice) {
    const unsigned z = slice.image;
    Tally own = of(part, tile, slice.width, z);
    own.sum_z = own.area * z;
    own.not_first -= z * slice.height * slice.width;
    own.not_top = ~(static_cast<unsigned>(tile.y) + (part.first >> 16));
    return own;
  }

  /// A team of lanes each add a share. Atomics that lie side by side reach the cache as one.
  __device__ void add_share(const Tally& more, int share) {
    const auto pick = [&](auto a, auto b, auto c, auto d) {
      return share < 2 ? (share == 0 ? a : b) : (share == 2 ? c : d);
    };
    if (share < 3 || more.sum_z != 0)
      atomicAdd(pick(&area, &sum_x, &sum_y, &sum_z), pick(more.area, more.sum_x, more.sum_y, more.sum_z));
    atomicMax(pick(&not_left, &right, &bottom, &not_first),
              pick(more.not_left, more.right, more.bottom, more.not_first));
    if (const unsigned rare = pick(more.image, more.not_top, 0U, 0U); rare != 0)
      atomicMax(share == 0 ? &image : &not_top, rare);
  }

  __device__ void add(const Tally& more) {
#pragma unroll
    for (int share = 0; share < team; ++share) add_share(more, share);
  }

  unsigned long long area, sum_x, sum_y, sum_z;
  unsigned not_left, right, bottom, not_first;
  unsigned image;    ///< In a volume, the last slice.
  unsigned not_top;  ///< Only in a volume.
  unsigned long long unused;
};
static_assert(sizeof(Tally) == sizeof(ComponentStats));

/// One image's tallies, by key. Key 0 is background.
struct ImageTallies {
  Tally* first;
  int64_t room;  ///< Keys above this have no row.
  int image, width;

  [[nodiscard]] __device__ Tally* find(unsigned key) const { return key <= room ? first + key - 1 : nullptr; }
  [[nodiscard]] __device__ Tally of(const Part& part, Tile tile) const {
    return Tally::of(part, tile, width, image);
  }
};

template <class Tallies>
__device__ void add_to(const Tallies& tallies, unsigned key, const Part& part, Tile tile) {
  if (Tally* tally = tallies.find(key)) tally->add(tallies.of(part, tile));
}

__device__ inline ComponentStats row_of(const Tally& tally, int image, unsigned label, int width) {
  const auto first = static_cast<int>(~tally.not_first);
  const auto left = static_cast<int>(~tally.not_left);
  const auto area = static_cast<int>(tally.area);
  const int top = first / width;
  return {image,
          label,
          area,
          left,
          top,
          static_cast<int>(tally.right) - left + 1,
          static_cast<int>(tally.bottom) - top + 1,
          first,
          static_cast<int64_t>(tally.sum_x),
          static_cast<int64_t>(tally.sum_y),
          static_cast<double>(tally.sum_x) / area,
          static_cast<double>(tally.sum_y) / area};
}

/// A tally does not hold its label: that can be read from its first pixel.
__device__ inline unsigned label_of(const Tally& tally, const Batch& labels, bool is_volume) {
  const unsigned slice = is_volume ? ~tally.not_first / (labels.widest * labels.tallest) : 0;
  const unsigned first = ~tally.not_first - slice * labels.widest * labels.tallest;
  const Plane plane = labels.plane(static_cast<int>(is_volume ? slice : tally.image));
  return plane.row<unsigned>(first / plane.width)[first % plane.width];
}

__device__ inline VolumeStats volume_row_of(const Tally& tally, unsigned label, const Batch& labels) {
  const auto first = static_cast<int>(~tally.not_first);
  const int front = first / (labels.widest * labels.tallest);
  const ComponentStats flat = row_of(tally, 0, label, labels.widest);
  const auto top = static_cast<int>(~tally.not_top);
  return {0,
          label,
          flat.area,
          flat.left,
          top,
          flat.width,
          static_cast<int>(tally.bottom) - top + 1,
          first,
          flat.sum_x,
          flat.sum_y,
          flat.centroid_x,
          flat.centroid_y,
          front,
          static_cast<int>(tally.image) - front + 1,
          static_cast<int64_t>(tally.sum_z),
          static_cast<double>(tally.sum_z) / flat.area};
}

/// A table of either kind.
struct StatsRows {
  template <class Problem>
  __host__ __device__ static StatsRows of(const Problem& problem) {
    const auto [rows, capacity, count] = problem.volume_stats;
    return count != nullptr
               ? StatsRows{rows, capacity, count, true}
               : StatsRows{problem.stats.rows, problem.stats.capacity, problem.stats.count, false};
  }

  [[nodiscard]] __host__ __device__ int row_bytes() const {
    return of_volume ? sizeof(VolumeStats) : sizeof(ComponentStats);
  }
  [[nodiscard]] __host__ __device__ SlotMemory memory() const {
    return {static_cast<int64_t*>(first), row_bytes() / static_cast<int>(sizeof(int64_t))};
  }
  [[nodiscard]] __device__ Tally& tally(int64_t row) const {
    return *reinterpret_cast<Tally*>(static_cast<std::byte*>(first) + row * row_bytes());
  }

  void* first;
  int64_t capacity;
  int64_t* count = nullptr;
  bool of_volume = false;
};

template <class Table>
__device__ void publish_count(const Table& table, int64_t count, std::uint32_t* flag) {
  *table.count = count;
  if (count > table.capacity) raise_flag(flag, flag_table_full);
}

}  // namespace pixelproof
