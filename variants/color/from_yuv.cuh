// A lane has two rows of pixels, and the chroma that they need.
//
//     repeated       | c   c   c   c   |        interpolated    c | c   c   c   c   | c
//                    | y y y y y y y y |                          | y y y y y y y y |      row 2 n - 1
//                    | y y y y y y y y |                          | y y y y y y y y |      row 2 n
//                                                               c | c   c   c   c   | c
#pragma once

#include "variants/color/lanes.cuh"

namespace pixelproof::checked_float_color {

/// Two samples of both chromas to a word.
template <bool interpolates>
using ChromaRow = std::array<unsigned, interpolates ? 3 : 2>;

template <bool interpolates>
struct Loaded {
  std::array<unsigned, 2> lumas[2];
  ChromaRow<interpolates> chromas[interpolates ? 2 : 1];
};

/// All in one branch, so that no load waits for another.
template <Access access, bool interpolates, bool has_planar_chromas>
__device__ void load_rows(const Conversion& conversion, const Frame& frame, const Lane& lane,
                          Loaded<interpolates>& loaded) {
  constexpr int beside = interpolates ? 1 : 0;
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    const int y =
        greater(static_cast<int>(lesser<unsigned>(lane.y + row, frame.height - 1 + beside)) - beside, 0);
    loaded.lumas[row] = load_words<access, 2>(frame.luma.at(lane.x, y), lane, lane.after);
    if (row > beside) break;
    if constexpr (has_planar_chromas) {
      const auto apart = [&](int which) {
        return load_words<access, 1 + beside, beside>(conversion.chroma_at(frame, which, lane.x >> 1, y >> 1),
                                                      lane, lane.after >> 1);
      };
      const auto first = apart(0);
      const auto second = apart(1);
#pragma unroll
      for (int i = 0; i < 2 + beside; ++i)
        loaded.chromas[row][i] = __byte_perm(first[i / 2], second[i / 2], i % 2 == 0 ? 0x5140 : 0x7362);
    } else {
      loaded.chromas[row] =
          load_words<access, 2 + beside, 2 * beside>(frame.chromas[0].at(lane.x, y >> 1), lane, lane.after);
    }
  }
}

/// Past each end of a row, its last sample repeats.
__device__ inline void repeat_ends(ChromaRow<true>& words, const Lane& lane) {
  words[0] = __byte_perm(words[0], 0, lane.x > 0 ? 0x3210 : 0x3232);
#pragma unroll
  for (int i = 1; i < 3; ++i) {
    const int inside = lane.after - 4 * i;
    words[i] = __byte_perm(words[i - 1], words[i], inside > 0 ? 0x7654 : (inside == 0 ? 0x5454 : 0x3232));
  }
}

/// What four pixels of a row are made from.
struct Quarter {
  /// Interpolates down, and then along. Sixteenths of a level are exact.
  template <bool interpolates>
  [[nodiscard]] __device__ float3 pixel(const Conversion& conversion, int x) const {
    const auto chroma = [&](int which) {
      if (!interpolates) return level_in(upper[0], x / 2 * 2 + which);
      const auto column = [&](int at) {
        const float above = level_in(upper[at / 2], at % 2 * 2 + which);
        return fmaf(down, level_in(lower[at / 2], at % 2 * 2 + which) - above, above);
      };
      return fmaf(conversion.shares[x % 2], column((x + 3) / 2) - column((x + 1) / 2), column(x / 2 + 1));
    };
    return {level_in(lumas, x), chroma(0), chroma(1)};
  }

  unsigned lumas, upper[2], lower[2];
  float down;
};

__device__ inline uint3 packed_colours(const unsigned (&levels)[12]) {
  return {packed_levels(levels), packed_levels(levels + 4), packed_levels(levels + 8)};
}

template <bool whole>
__device__ void store_colours(const Conversion& conversion, const Frame& frame, const Lane& lane, unsigned y,
                              const uint3 (&rows)[2][2]) {
  const auto present = [&](int row) {
    return y + row < static_cast<unsigned>(frame.height) ? lane.team_pixels : 0;
  };
  if (!conversion.has_planar_colours) {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const auto& [first, second] = rows[row];
      store_words<whole>(frame.colours.at(3 * int64_t{lane.team_x}, static_cast<int>(y + row)),
                         {first.x, first.y, first.z, second.x, second.y, second.z}, 3 * present(row));
    }
    return;
  }
#pragma unroll
  for (int i = 0; i < 6; ++i) {
    const int channel = i % 3;
    const auto gathered = [&](uint3 words) {
      return __byte_perm(__byte_perm(words.x, words.y, 0x0630 + 0x111 * channel), words.z,
                         channel == 0 ? 0x5210 : (channel == 1 ? 0x6210 : 0x7410));
    };
    store_words<whole>(
        frame.colours.at(lane.team_x, static_cast<int>(y + i / 3)) + channel * frame.plane_pitch,
        {gathered(rows[i / 3][0]), gathered(rows[i / 3][1])}, present(i / 3));
  }
}

template <bool interpolates, bool whole>
__global__ void PIXELPROOF_BOUNDS(teams* team_lanes, 8)
    from_yuv(TileRun run, const __grid_constant__ Conversion conversion) {
  constexpr int beside = interpolates ? 1 : 0;
  const Frame frame = conversion.frame<whole>(run.plane());
  const Lane lane(run, frame.width);
  if (lane.has_idle_warp(frame.height + beside)) return;

  // 1. Load.
  Loaded<interpolates> loaded;
  with_access<whole>(lane, [&](auto access) {
    conversion.has_planar_chromas
        ? load_rows<access.value, interpolates, true>(conversion, frame, lane, loaded)
        : load_rows<access.value, interpolates, false>(conversion, frame, lane, loaded);
  });
#pragma unroll
  for (ChromaRow<interpolates>& words : loaded.chromas) {
    if constexpr (interpolates) repeat_ends(words, lane);
#pragma unroll
    for (unsigned& word : words) word = __byte_perm(word, 0, conversion.swaps_chromas ? 0x2301 : 0x3210);
  }
  const auto quarter = [&](bool row, bool half) {
    const auto of_half = [&](const auto& words, int i) {
      return half ? unsigned{words[i + 1]} : unsigned{words[i]};
    };
    const auto& upper = loaded.chromas[0];
    const auto& lower = loaded.chromas[beside];
    return Quarter{row ? of_half(loaded.lumas[1], 0) : of_half(loaded.lumas[0], 0),
                   {of_half(upper, 0), of_half(upper, beside)},
                   {of_half(lower, 0), of_half(lower, beside)},
                   row ? 0.75F : 0.25F};
  };

  // 2. Estimate, with no branch.
  uint3 rows[2][2];
  unsigned doubts = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const Quarter own = quarter(i >= 2, i % 2 != 0);
    unsigned levels[12];
#pragma unroll
    for (int j = 0; j < 12; ++j)
      levels[j] = conversion.forms.estimate<true>(j % 3, own.pixel<interpolates>(conversion, j / 3));
    rows[i / 2][i % 2] = packed_colours(levels);
    doubts |= conversion.forms.any_in_doubt(levels) ? 1 << i : 0;
  }

  // 3. Settle the doubts, and store.
  for_each_doubt(doubts, [&](bool row, bool half) {
    const Quarter own = quarter(row, half);
    unsigned levels[12];
#pragma unroll
    for (int j = 0; j < 12; ++j)
      levels[j] = conversion.forms.exact<true>(j % 3, own.pixel<interpolates>(conversion, j / 3));
    put(rows, row, half, packed_colours(levels));
  });
  store_colours<whole>(conversion, frame, lane, lane.y - beside, rows);
}

}  // namespace pixelproof::checked_float_color
