// A lane has 8 pixels of two rows, and so four samples of each chroma. A warp has 256 x 2 pixels, and walks
// down.
//
//     Y      | y y y y y y y y |      RGB   | r g b r g b r g | b r g b r g b r | g b r g b r g b |
//            | y y y y y y y y |
//     U V  . | u v u v u v u v | .    and its neighbours, where chroma is interpolated
//
// checked_form.cuh has the arithmetic.
#include <algorithm>
#include <tuple>

#include "variants/color/checked_form.cuh"
#include "variants/common/groups.cuh"
#include "variants/common/warp_row.cuh"

namespace pixelproof::checked_float_color {
namespace {

constexpr int pixels = 8;
constexpr int pairs = pixels / 2;
using Bytes = Group<uint8_t, pixels>;
using HalfBytes = Group<uint8_t, pairs>;

/// Channels are in the order of memory, and the forms are arranged to match.
struct Conversion {
  ColorProblem problem;
  std::array<CheckedForm, 3> forms;
};

/// Where a lane's pixels are, and how many of them the row has. In `whole` frames, every row of every plane
/// is aligned vectors; there a lane past the end loads what the last does, and only stores differ.
template <bool whole>
struct Lane {
  __device__ Lane(const Tiling& tiling, Tile tile, const Component& luma)
      : x(static_cast<int>(
            lesser<int64_t>(tile.x + lane_rank() * pixels, luma.width - (whole ? pixels : 0)))),
        y(static_cast<int>(tile.y)),
        end(static_cast<int>(lesser<int64_t>(tile.y + tiling.height(), luma.height))),
        present(whole ? pixels : lesser(luma.width - x, pixels)),
        is_idle(tile.x + lane_rank() * pixels >= luma.width) {}

  template <class Samples>
  __device__ static Samples load(const uint8_t* from, int count) {
    return whole ? Samples::load_aligned(from) : Samples::load(from, count);
  }
  template <class Samples>
  __device__ void store(const Samples& samples, uint8_t* to, int count) const {
    if (!is_idle) whole ? samples.store_aligned(to) : samples.store(to, count);
  }

  int x, y, end, present;
  bool is_idle;
};

__device__ Bytes packed(const int (&results)[pixels]) {
  Bytes bytes;
#pragma unroll
  for (int i = 0; i < pixels; i += 4)
    bytes.word(i / 4) = pack_saturated(results[i], results[i + 1], results[i + 2], results[i + 3]);
  return bytes;
}

/// A lane's chroma in one row, as it was loaded.
template <bool with_neighbours>
class ChromaRow {
 public:
  template <bool whole>
  __device__ ChromaRow(const Component& u, const Component& v, int row, const Lane<whole>& lane) {
    const int first = lane.x / 2;
    const uint8_t* us = u.row(row);
    const uint8_t* vs = u.step == 2 ? us + 1 : v.row(row);
    if (u.step == 2) {
      own_ = lane.template load<Bytes>(us + lane.x, lane.present);
    } else {
      own_.word(0) = lane.template load<HalfBytes>(us + first, lane.present / 2).word(0);
      own_.word(1) = lane.template load<HalfBytes>(vs + first, lane.present / 2).word(0);
    }
    if (!with_neighbours) return;
    const int before = greater(first - 1, 0) * u.step;
    const int after = lesser(first + pairs, u.width - 1) * u.step;
    beside_ = {us[before], vs[before], us[after], vs[after]};
  }

  /// U in the low half of each word, and V in the high. The lane's own are 1 to 4.
  __device__ void spread(int step, int present, unsigned (&both)[pairs + 2]) const {
#pragma unroll
    for (int i = 0; i < pairs; ++i)
      both[i + 1] =
          __byte_perm(own_.word(0), own_.word(1), step == 2 ? 0x100 + 0x202 * i : 0x400 + 0x101 * i) &
          0x00ff00ff;
    if (!with_neighbours) return;
    both[0] = beside_.x | beside_.y << 16;
    both[pairs + 1] = beside_.z | beside_.w << 16;
#pragma unroll
    for (int i = 1; i < pairs; ++i) both[i + 1] = 2 * i < present ? both[i + 1] : both[pairs + 1];
  }

 private:
  Bytes own_;
  uint4 beside_{};
};

template <bool whole>
__device__ void store_colours(const Component& first, int64_t plane_step, const int (&colours)[3][pixels],
                              Tile tile, const Lane<whole>& lane, int y) {
  if (first.step == 1) {
#pragma unroll
    for (int channel = 0; channel < 3; ++channel)
      lane.store(packed(colours[channel]), first.row(y) + channel * plane_step + lane.x, lane.present);
    return;
  }
  unsigned words[3 * pixels / 4];
  const auto sample = [&](int i) { return colours[i % 3][i / 3]; };
#pragma unroll
  for (int i = 0; i < 3 * pixels; i += 4)
    words[i / 4] = pack_saturated(sample(i), sample(i + 1), sample(i + 2), sample(i + 3));
  store_warp_row<1, 3 * pixels / 4, whole>(
      first.row(y) + 3 * tile.x, words,
      3 * static_cast<int>(lesser<int64_t>(first.width - tile.x, warp_size * pixels)));
}

template <bool interpolates, bool whole>
__global__ void PIXELPROOF_BOUNDS(warp_size, whole && !interpolates ? 20 : 16)
    from_yuv(const __grid_constant__ Conversion conversion, Tiling tiling) {
  const ColorProblem& problem = conversion.problem;
  const int image = tiling.plane();
  const Component luma = problem.in.component(image, 0);
  const Component u = problem.in.component(image, 1);
  const Component v = problem.in.component(image, 2);
  const Component red = problem.out.component(image, 0);
  const int64_t plane_step = problem.out.batches[0].image(image).plane_pitch;
  tiling.for_each(luma.width, luma.height, [&](Tile tile) {
    Lane<whole> lane(tiling, tile, luma);
    const auto chroma_row = [&](int row) {
      return ChromaRow<interpolates>(u, v, lesser(row, u.height - 1), lane);
    };
    const auto luma_row = [&](int y) {
      return lane.template load<Bytes>(luma.row(y) + lane.x, lane.present);
    };
    unsigned own[pairs + 2] = {};
    unsigned beside[2][pairs + 2] = {};
    if (interpolates) {
      chroma_row(greater(lane.y / 2 - 1, 0)).spread(u.step, lane.present, own);
      chroma_row(lane.y / 2).spread(u.step, lane.present, beside[1]);
    }
    ChromaRow next_chroma = chroma_row(lane.y / 2 + interpolates);
    Bytes next_lumas[] = {luma_row(lane.y), luma_row(lane.y + 1)};
#pragma unroll 1
    for (; lane.y < lane.end; lane.y += 2) {
      // 1. Take two rows and their chroma, and load the next.
      const Bytes lumas[] = {next_lumas[0], next_lumas[1]};
#pragma unroll
      for (int i = 0; i < pairs + 2 && interpolates; ++i) beside[0][i] = own[i], own[i] = beside[1][i];
      next_chroma.spread(u.step, lane.present, interpolates ? beside[1] : own);
      if (lane.y + 2 < lane.end) {
        next_chroma = chroma_row(lane.y / 2 + 1 + interpolates);
        next_lumas[0] = luma_row(lane.y + 2), next_lumas[1] = luma_row(lane.y + 3);
      }
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        // 2. Give each pixel its chroma. U and V share a word, since neither passes 16 x 255.
        unsigned chroma[pixels];
#pragma unroll
        for (int i = 0; i < pixels; ++i) {
          const auto down = [&](int at) { return 3 * own[at] + beside[row][at]; };
          const unsigned share = own_quarters(problem.chroma, i % 2 != 0);
          chroma[i] =
              interpolates ? share * down(i / 2 + 1) + (4 - share) * down(i / 2 + i % 2 * 2) : own[i / 2 + 1];
        }

        // 3. Convert and store.
        int colours[3][pixels];
#pragma unroll
        for (int channel = 0; channel < 3; ++channel) {
          conversion.forms[channel].apply(
              [&](int i, int which) -> unsigned {
                return which == 0 ? lumas[row][i] : (which == 1 ? chroma[i] & 0xffff : chroma[i] >> 16);
              },
              colours[channel]);
        }
        store_colours(red, plane_step, colours, tile, lane, lane.y + row);
      }
    }
  });
}

/// A lane's pixels of one row.
class Colours {
 public:
  template <bool whole>
  __device__ Colours(const Component& first, int64_t plane_step, const Lane<whole>& lane, int y) {
    const bool is_planar = first.step == 1;
    const uint8_t* own = first.row(y) + int64_t{lane.x} * first.step;
    const int64_t step = is_planar ? plane_step : pixels;
#pragma unroll
    for (int part = 0; part < 3; ++part)
      parts_[part] = lane.template load<Bytes>(
          own + part * step, is_planar ? lane.present : lesser(3 * lane.present - part * pixels, pixels));
    if (!is_planar) return;
    Bytes interleaved[3];
#pragma unroll
    for (int i = 0; i < 3 * pixels; ++i) interleaved[i / pixels].set(i % pixels, parts_[i % 3][i / 3]);
#pragma unroll
    for (int part = 0; part < 3; ++part) parts_[part] = interleaved[part];
  }

  __device__ unsigned operator()(int pixel, int channel) const {
    return parts_[(3 * pixel + channel) / pixels][(3 * pixel + channel) % pixels];
  }

 private:
  Bytes parts_[3];
};

template <bool whole>
__device__ void store_chroma(const Conversion& conversion, const Component& red, int64_t plane_step,
                             const Component (&chromas)[2], const Lane<whole>& lane,
                             const Colours (&rows)[2]) {
  const ColorProblem& problem = conversion.problem;
  unsigned sums[pairs][3];
#pragma unroll
  for (int channel = 0; channel < 3; ++channel) {
    const auto down = [&](int pixel) { return rows[0](pixel, channel) + rows[1](pixel, channel); };
#pragma unroll
    for (int i = 0; i < pairs; ++i) sums[i][channel] = down(2 * i) + down(2 * i + 1);
    if (problem.chroma != Chroma::left) continue;
    Component plane = red;
    plane.data += channel * (red.step == 1 ? plane_step : 1);
    const int before = greater(lane.x - 1, 0);
#pragma unroll
    for (int i = 0; i < pairs; ++i)
      sums[i][channel] +=
          down(2 * i) + (i == 0 ? plane(before, lane.y) + plane(before, lane.y + 1) : down(2 * i - 1));
  }
  int results[2][pairs];
#pragma unroll
  for (int which = 0; which < 2; ++which)
    conversion.forms[1 + which].apply([&](int i, int channel) { return sums[i][channel]; }, results[which]);
  const Component& u = chromas[0];
  if (u.step == 2) {
    const auto& [us, vs] = results;
    return lane.store(packed({us[0], vs[0], us[1], vs[1], us[2], vs[2], us[3], vs[3]}),
                      u.row(lane.y / 2) + lane.x, lane.present);
  }
#pragma unroll
  for (int which = 0; which < 2; ++which) {
    HalfBytes bytes;
    bytes.word(0) =
        pack_saturated(results[which][0], results[which][1], results[which][2], results[which][3]);
    lane.store(bytes, chromas[which].row(lane.y / 2) + lane.x / 2, lane.present / 2);
  }
}

template <bool with_chroma, bool whole>
__global__ void PIXELPROOF_BOUNDS(warp_size, whole && !with_chroma ? 32 : 20)
    from_rgb(const __grid_constant__ Conversion conversion, Tiling tiling) {
  constexpr int rows_ahead = 4;
  const ColorProblem& problem = conversion.problem;
  const int image = tiling.plane();
  const Component red = problem.in.component(image, 0);
  const int64_t plane_step = problem.in.batches[0].image(image).plane_pitch;
  const Component luma = problem.out.component(image, 0);
  const Component chromas[] = {problem.out.component(image, with_chroma ? 1 : 0),
                               problem.out.component(image, with_chroma ? 2 : 0)};
  tiling.for_each(luma.width, luma.height, [&](Tile tile) {
#pragma unroll 1
    for (Lane<whole> lane(tiling, tile, luma); lane.y < lane.end && !lane.is_idle; lane.y += 2) {
      const Colours rows[] = {{red, plane_step, lane, lane.y},
                              {red, plane_step, lane, lesser(lane.y + 1, luma.height - 1)}};
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        if (lane.end - lane.y > row + rows_ahead) prefetch(&red(lane.x, lane.y + row + rows_ahead));
      }
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        int results[pixels];
        conversion.forms[0].apply([&](int i, int channel) { return rows[row](i, channel); }, results);
        if (lane.y + row < luma.height)
          lane.store(packed(results), luma.row(lane.y + row) + lane.x, lane.present);
      }
      if (with_chroma) store_chroma(conversion, red, plane_step, chromas, lane, rows);
    }
  });
}

/// BGR becomes RGB, and NV21 NV12, by changing places among the forms or among their weights.
Conversion conversion_of(ColorProblem problem) {
  std::array<Form, 3> forms = forms_of(problem);
  for (const auto& [swapped, plain, one] :
       {std::tuple(ColorFormat::bgr, ColorFormat::rgb, 0), {ColorFormat::nv21, ColorFormat::nv12, 1}}) {
    if (problem.out.format == swapped) problem.out.format = plain, std::swap(forms[one], forms[2]);
    if (problem.in.format != swapped) continue;
    problem.in.format = plain;
    for (Form& form : forms) std::swap(form.weights[one], form.weights[2]);
  }
  const int summed = 255 * chroma_parts(problem);
  const auto checked = [&](int index) {
    const bool is_luma = !is_yuv(problem.in.format) && index == 0;
    return CheckedForm(forms[index], problem.rounding, is_luma || is_yuv(problem.in.format) ? 255 : summed,
                       is_luma ? 255 : summed);
  };
  return {problem, {checked(0), checked(1), checked(2)}};
}

bool has_whole_rows(const Frames& frames) {
  const bool chroma_is_aligned =
      !is_yuv(frames.format) || lesser(frames.batches[1].alignment, frames.batches[2].alignment) >= pixels;
  const Batch& first = frames.batches[0];
  return first.ragged == nullptr && first.alignment == vector_bytes && first.widest % vector_bytes == 0 &&
         chroma_is_aligned;
}

void run(const ColorProblem& problem, Context& context) {
  // Short strips while there would be too few to fill the device.
  const Batch& batch = pixels_of(problem);
  const int64_t steps = batch.pixels / (2 * warp_size * pixels) / (context.multiprocessors() * 64);
  const Tiling tiling =
      Tiling::of_pixels(batch, warp_size * pixels, 2 * static_cast<int>(std::clamp<int64_t>(steps, 2, 8)));
  with_flag(has_whole_rows(problem.in) && has_whole_rows(problem.out), [&](auto whole) {
    const auto from_video =
        problem.chroma == Chroma::repeat ? from_yuv<false, whole.value> : from_yuv<true, whole.value>;
    const auto from_colours =
        problem.out.format == ColorFormat::gray ? from_rgb<false, whole.value> : from_rgb<true, whole.value>;
    launch(context, {tiling.blocks(), warp_size}, is_yuv(problem.in.format) ? from_video : from_colours,
           conversion_of(problem), tiling);
  });
}

const Registration checked_float(Variant<ColorProblem>{
    .info =
        {.name = "checked-float",
         .idea =
             "Sixteen pixels a lane in f32; one comparison of integers settles what that leaves in doubt."},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::checked_float_color
