// Who has which pixels in `checked-float`, and how they move at any alignment.
//
//     lane      0          1                15
//     team    | 8 pixels | 8 pixels | ... | 8 pixels |     of two rows; a block's teams lie one below another
#pragma once

#include "variants/color/frames.cuh"
#include "variants/common/tile_runs.cuh"

namespace pixelproof::checked_float_color {

constexpr int pixels = 8;
constexpr int team_lanes = 16;
constexpr int teams = 8;
constexpr int tile_width = team_lanes * pixels;
constexpr int tile_height = 2 * teams;

/// A lane past the end of the row loads what the last does, and stores nothing. A warp stays whole, so `y`
/// too may be past the end.
struct Lane {
  __device__ Lane(const TileRun& run, int width) {
    team_x = static_cast<int>(run.across() * tile_width);
    team_pixels = lesser(width - team_x, tile_width);
    x = team_x + lesser(static_cast<int>(threadIdx.x % team_lanes * pixels), (team_pixels - 1) & -pixels);
    after = lesser(width - x, 4 * pixels);
    warp_y = run.down() * tile_height + threadIdx.x / warp_size * 4;
    y = warp_y + threadIdx.x / team_lanes % 2 * 2;
  }

  [[nodiscard]] __device__ bool has_idle_warp(unsigned rows) const {
    return team_pixels <= 0 || warp_y >= rows;
  }

  int team_x, team_pixels, x;
  int after;  ///< Pixels of the row from `x` on, as far as any load reaches.
  unsigned warp_y, y;
};

/// Calls `settle(row, half)` for each four pixels whose bit, 2 x row + half, is set. Lanes go through one
/// copy of its code together, whichever four they doubt.
template <class Settle>
__device__ void for_each_doubt(unsigned doubts, Settle settle) {
#pragma unroll 1
  for (; doubts != 0; doubts &= doubts - 1) {
    const unsigned lowest = doubts & -doubts;
    settle(lowest >= 4, (lowest & 0b1010) != 0);
  }
}

/// Word 2 x row + half, by selects, since registers cannot be indexed.
__device__ inline unsigned picked(bool row, bool half, uint4 words) {
  const unsigned upper = half ? words.y : words.x;
  const unsigned lower = half ? words.w : words.z;
  return row ? lower : upper;
}

/// Likewise, `all[row][half] = value`.
template <class T>
__device__ void put(T (&all)[2][2], bool row, bool half, const T& value) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (row == (i >= 2) && half == (i % 2 != 0)) all[i / 2][i % 2] = value;
  }
}

enum class Access {
  aligned,
  shifted,  ///< Spliced from aligned words, which reach up to 4 bytes further on each side.
  bytes,    ///< For the ends of a row.
};

/// Calls `load` with the way that this lane can load, as a constant.
template <bool whole, class Load>
__device__ void with_access(const Lane& lane, Load load) {
  if constexpr (whole) {
    load(std::integral_constant<Access, Access::aligned>{});
  } else if (lane.x > 0 && lane.after >= 3 * pixels) {
    load(std::integral_constant<Access, Access::shifted>{});
  } else {
    load(std::integral_constant<Access, Access::bytes>{});
  }
}

/// The `count` words from `back` bytes before `own`, in a row that has `after` bytes from `own` on. What is
/// outside it reads as 0. With a `back`, the lane's own words are all but one.
template <Access access, int count, int back = 0>
__device__ std::array<unsigned, count> load_words(const uint8_t* own, const Lane& lane, int after) {
  std::array<unsigned, count> words{};
  if constexpr (access == Access::bytes) {
#pragma unroll
    for (int i = 0; i < 4 * count; ++i) {
      if (i < back ? lane.x > 0 : i - back < after) words[i / 4] += unsigned{own[i - back]} << 8 * (i % 4);
    }
    return words;
  }
  const auto skip = static_cast<int>(
      access == Access::aligned ? -back & 3 : reinterpret_cast<std::uintptr_t>(own - back) % 4);
  const auto* from = reinterpret_cast<const unsigned*>(own - back - skip);
  unsigned loaded[count + 1] = {};
  if constexpr (access == Access::shifted) {
#pragma unroll
    for (int i = 0; i <= count; ++i) loaded[i] = from[i];
  } else {
    constexpr int first = back > 0 ? 1 : 0;
    if (back > 0 && lane.x > 0) loaded[0] = from[0];
    if (back > 0 && lane.after > pixels) loaded[count] = from[count];
    if (count - first == 1) loaded[first] = from[first];
#pragma unroll
    for (int i = first; i + 1 < count; i += 2) {
      const uint2 two = *reinterpret_cast<const uint2*>(from + i);
      loaded[i] = two.x, loaded[i + 1] = two.y;
    }
  }
#pragma unroll
  for (int i = 0; i < count; ++i) words[i] = __funnelshift_r(loaded[i], loaded[i + 1], 8 * skip);
  return words;
}

/// Each lane of a team has `count` words of a row in turn, and the team stores the first `bytes`. Unless each
/// lane has one aligned piece, they are dealt out again through shared memory.
template <bool whole, int count>
__device__ void store_words(uint8_t* to, const unsigned (&words)[count], int bytes) {
  using Piece = std::conditional_t<count == 1, unsigned, uint2>;
  constexpr int piece_bytes = sizeof(Piece);
  constexpr int pieces = sizeof words / piece_bytes;
  const auto piece_of = [](auto word) {
    if constexpr (count == 1)
      return word(0);
    else
      return Piece{word(0), word(1)};
  };
  const auto rank = static_cast<int>(threadIdx.x % team_lanes);
  const auto skip = static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) % piece_bytes);
  const bool is_aligned = whole || __all_sync(all_lanes, ((skip | bytes) & (piece_bytes - 1)) == 0) != 0;
  if (pieces == 1 && is_aligned) {
    if (rank * piece_bytes < bytes)
      reinterpret_cast<Piece*>(to)[rank] = piece_of([&](int i) { return words[i]; });
    return;
  }
  __shared__ Piece all_staged[teams][team_lanes * pieces + 2];
  Piece* staged = all_staged[threadIdx.x / team_lanes];
  __syncwarp();  // The last row may still be in use.
#pragma unroll
  for (int i = 0; i < pieces; ++i)
    staged[rank * pieces + i] = piece_of([&](int j) { return words[2 * i + j]; });
  __syncwarp();
  if (is_aligned) {
#pragma unroll
    for (int i = 0; i < pieces; ++i) {
      if (const int own = rank + i * team_lanes; own * piece_bytes < bytes)
        reinterpret_cast<Piece*>(to)[own] = staged[own];
    }
    return;
  }
  const int head = lesser(skip, bytes);
  const int middle = (bytes - head) & -piece_bytes;
#pragma unroll
  for (int i = 0; i < pieces; ++i) {
    const int own = rank + i * team_lanes;
    const unsigned* from = reinterpret_cast<const unsigned*>(staged + own) + (skip >> 2);
    const Piece piece = piece_of([&](int j) { return __funnelshift_r(from[j], from[j + 1], 8 * skip); });
    if (own * piece_bytes < middle) reinterpret_cast<Piece*>(to + skip)[own] = piece;
  }
  if (const int single = rank < head ? rank : middle + rank; single < bytes)
    to[single] = reinterpret_cast<const uint8_t*>(staged)[single];
}

}  // namespace pixelproof::checked_float_color
