// A lane has two rows of pixels, which give their grey or Y, and four samples of each chroma.
//
//     . | p p | p p | p p | p p |      `left` chroma also takes the pixel before each pair
//     . | p p | p p | p p | p p |
#pragma once

#include "variants/color/lanes.cuh"

namespace pixelproof::checked_float_color {

/// A lane's pixels of one row, interleaved.
using Colours = std::array<unsigned, 6>;

template <Access access>
__device__ void load_colours(const Conversion& conversion, const Frame& frame, const Lane& lane,
                             const int (&ys)[2], Colours (&rows)[2]) {
  if (!conversion.has_planar_colours) {
#pragma unroll
    for (int row = 0; row < 2; ++row)
      rows[row] = load_words<access, 6>(frame.colours.at(3 * int64_t{lane.x}, ys[row]), lane, 3 * lane.after);
    return;
  }
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    std::array<unsigned, 2> planes[3];
#pragma unroll
    for (int channel = 0; channel < 3; ++channel)
      planes[channel] = load_words<access, 2>(frame.colours.at(channel * frame.plane_pitch + lane.x, ys[row]),
                                              lane, lane.after);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const auto mixed = [&](unsigned of_two, unsigned with_third) {
        return __byte_perm(__byte_perm(planes[0][half], planes[1][half], of_two), planes[2][half],
                           with_third);
      };
      rows[row][3 * half] = mixed(0x1040, 0x3410);
      rows[row][3 * half + 1] = mixed(0x6205, 0x3250);
      rows[row][3 * half + 2] = mixed(0x0730, 0x7216);
    }
  }
}

__device__ inline std::array<float3, 4> four_pixels(const Colours (&rows)[2], bool row, bool half) {
  unsigned words[3];
#pragma unroll
  for (int i = 0; i < 3; ++i)
    words[i] = picked(row, half, {rows[0][i], rows[0][3 + i], rows[1][i], rows[1][3 + i]});
  const auto level = [&](int i) { return level_in(words[i / 4], i % 4); };
  std::array<float3, 4> four;
#pragma unroll
  for (int i = 0; i < 4; ++i) four[i] = {level(3 * i), level(3 * i + 1), level(3 * i + 2)};
  return four;
}

__device__ inline float3 plus(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

/// Four samples of one form, as a word.
__device__ inline unsigned estimated_four(const CheckedForms& forms, int index,
                                          const std::array<float3, 4>& in, bool& has_doubt) {
  unsigned levels[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) levels[i] = forms.estimate<false>(index, in[i]);
  has_doubt = forms.any_in_doubt(levels);
  return packed_levels(levels);
}

__device__ inline unsigned exact_four(const CheckedForms& forms, int index, const std::array<float3, 4>& in) {
  unsigned levels[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) levels[i] = forms.exact<false>(index, in[i]);
  return packed_levels(levels);
}

/// The sum of the two pixels before the lane's.
__device__ inline float3 column_before(const Conversion& conversion, const Frame& frame, const Lane& lane,
                                       const int (&ys)[2]) {
  const int64_t x = greater(lane.x - 1, 0);
  const auto level = [&](int channel) {
    const int64_t byte = conversion.has_planar_colours ? x + channel * frame.plane_pitch : 3 * x + channel;
    return level_in(*frame.colours.at(byte, ys[0]), 0) + level_in(*frame.colours.at(byte, ys[1]), 0);
  };
  return {level(0), level(1), level(2)};
}

template <bool whole>
__device__ void write_chromas(const Conversion& conversion, const Frame& frame, const Lane& lane,
                              const std::array<float3, 4>& sums) {
  unsigned words[2];
#pragma unroll
  for (int which = 0; which < 2; ++which) {
    bool has_doubt = false;
    words[which] = estimated_four(conversion.forms, 1 + which, sums, has_doubt);
    if (has_doubt) words[which] = exact_four(conversion.forms, 1 + which, sums);
  }
  const int present = lane.y < static_cast<unsigned>(frame.height) ? lane.team_pixels : 0;
  const auto y = static_cast<int>(lane.y / 2);
  if (!conversion.has_planar_chromas) {
    return store_words<whole>(
        frame.chromas[0].at(lane.team_x, y),
        {__byte_perm(words[0], words[1], 0x5140), __byte_perm(words[0], words[1], 0x7362)}, present);
  }
#pragma unroll
  for (int which = 0; which < 2; ++which)
    store_words<whole>(conversion.chroma_at(frame, which, lane.team_x >> 1, y), {words[which]}, present >> 1);
}

template <bool with_chroma, bool whole>
__global__ void PIXELPROOF_BOUNDS(teams* team_lanes, with_chroma ? 8 : 10)
    from_rgb(TileRun run, const __grid_constant__ Conversion conversion) {
  const Frame frame = conversion.frame<whole>(run.plane());
  const Lane lane(run, frame.width);
  if (lane.has_idle_warp(frame.height)) return;
  const auto last = static_cast<unsigned>(frame.height - 1);
  const int ys[] = {static_cast<int>(lesser(lane.y, last)), static_cast<int>(lesser(lane.y + 1, last))};
  Colours rows[2];
  with_access<whole>(lane,
                     [&](auto access) { load_colours<access.value>(conversion, frame, lane, ys, rows); });
  float3 before = with_chroma && conversion.is_left ? column_before(conversion, frame, lane, ys) : float3{};

  unsigned lumas[2][2];
  unsigned doubts = 0;
  std::array<float3, 4> sums;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    std::array<float3, 4> in[2];
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      in[row] = four_pixels(rows, row != 0, half != 0);
      bool has_doubt = false;
      lumas[row][half] = estimated_four(conversion.forms, 0, in[row], has_doubt);
      doubts |= has_doubt ? 1 << (2 * row + half) : 0;
    }
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
      float3 first = plus(in[0][i], in[1][i]);
      if (conversion.is_left) first = plus(plus(first, first), before);
      before = plus(in[0][i + 1], in[1][i + 1]);
      sums[2 * half + i / 2] = plus(first, before);
    }
  }
  for_each_doubt(doubts, [&](bool row, bool half) {
    put(lumas, row, half, exact_four(conversion.forms, 0, four_pixels(rows, row, half)));
  });
#pragma unroll
  for (int row = 0; row < 2; ++row)
    store_words<whole>(frame.luma.at(lane.team_x, ys[row]), lumas[row],
                       lane.y + row <= last ? lane.team_pixels : 0);
  if (with_chroma) write_chromas<whole>(conversion, frame, lane, sums);
}

}  // namespace pixelproof::checked_float_color
