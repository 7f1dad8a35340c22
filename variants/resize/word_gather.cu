// Each output is a copy of one input. A lane gathers whole words of a row, from columns that it works out
// once, and walks down with several rows in flight.
//
//     input     a b c d e f g h i j k l
//     output   | a b d e | g h j k | ...      lane 0's word, lane 1's
//
// Where the output's rows differ in their alignment, a warp takes every fourth row, since those agree.
#include "variants/resize/parts.cuh"
#include "variants/resize/picture_tiling.cuh"

namespace pixelproof::word_gather_resize {
namespace {

constexpr int warps = 4;
constexpr int together = 4;  ///< Rows.
constexpr int tallest_tile = 64;

template <class Bits>
struct Strip {
  static constexpr int per_word = 4 / sizeof(Bits);
  static constexpr int words = sizeof(Bits) == 4 ? 4 : 2;  ///< For each lane.
  static constexpr int samples = warp_size * words * per_word;
};

/// A float leaves as any sum would: with one NaN, and no -0.
template <class Bits>
__device__ unsigned as_sum(unsigned bits) {
  constexpr unsigned sign = 1U << (8 * sizeof(Bits) - 1);
  constexpr unsigned infinity = sizeof(Bits) == 2 ? Half::infinity : 0x7f800000;
  constexpr unsigned nan = sizeof(Bits) == 2 ? Half::quiet_nan : 0x7fc00000;
  return (bits & ~sign) > infinity ? nan : (bits == sign ? 0 : bits);
}

/// With a `row_step` of 1, each warp has a quarter of the tile. With `warps`, they take its rows in turn.
template <class Bits, bool holds_floats>
__global__ void PIXELPROOF_BOUNDS(warps* warp_size, sizeof(Bits) == 1 ? 6 : 8)
    copy_nearest(const __grid_constant__ Resizing resizing, PictureTiling tiling, int row_step) {
  constexpr int per_word = Strip<Bits>::per_word;
  constexpr int words = Strip<Bits>::words;
  fill_padding(resizing);
  const Plane in = resizing.problem.in.plane(tiling.plane());
  const Plane out = resizing.problem.out.plane(tiling.plane());
  const ImagePlan plan = resizing.plan_in_registers(in.image);
  const int samples = plan.x.outputs * in.channels;
  const PictureTile tile = tiling.tile(samples, plan.y.outputs);
  const int share = tiling.height() / warps;
  const int top = tile.top + warp_rank() * (row_step == 1 ? share : 1);
  const int end = lesser(top + share * row_step, plan.y.outputs);
  Bits* row = out.row<Bits>(plan.picture.top + top) + int64_t{plan.picture.left} * in.channels;
  const int first =
      tile.left + lane_rank() * per_word - misalignment(row) % 4 / static_cast<int>(sizeof(Bits));
  const auto sample_of = [&](int i) { return first + i / per_word * warp_size * per_word + i % per_word; };
  if (first >= samples) return;
  unsigned columns[words * per_word];
#pragma unroll
  for (int i = 0; i < words * per_word; ++i) {
    const int sample = lesser(greater(sample_of(i), 0), samples - 1);
    const int x = over_channels(sample, in.channels);
    columns[i] = (plan.x.nearest(x) - x) * in.channels + sample;
  }
  auto* to = reinterpret_cast<std::byte*>(row + first);
#pragma unroll 1
  for (int y = top; y < end; y += together * row_step) {
    int sources[together];
    Bits loaded[together][words * per_word];
#pragma unroll
    for (int k = 0; k < together; ++k) {
      sources[k] = plan.y.nearest(lesser(y + k * row_step, end - 1));
      if (k > 0 && sources[k] == sources[k - 1]) continue;
      const Bits* from = in.row<Bits>(sources[k]);
#pragma unroll
      for (int i = 0; i < words * per_word; ++i) loaded[k][i] = from[columns[i]];
    }
    unsigned packed[words];
#pragma unroll
    for (int k = 0; k < together; ++k, to += row_step * out.pitch) {
      if (y + k * row_step >= end) break;
      if (k == 0 || sources[k] != sources[k - 1]) {
#pragma unroll
        for (int i = 0; i < words * per_word; ++i) {
          const unsigned bits = holds_floats ? as_sum<Bits>(loaded[k][i]) : loaded[k][i];
          packed[i / per_word] =
              (i % per_word == 0 ? 0 : packed[i / per_word]) + (bits << i % per_word * 32 / per_word);
        }
      }
#pragma unroll
      for (int word = 0; word < words; ++word) {
        const int sample = sample_of(word * per_word);
        auto* place = reinterpret_cast<unsigned*>(to) + word * warp_size;
        if (sample >= 0 && sample + per_word <= samples) {
          *place = packed[word];
        } else if (per_word > 1 && sample < samples) {
#pragma unroll
          for (int i = 0; i < per_word; ++i) {
            if (sample + i >= 0 && sample + i < samples)
              reinterpret_cast<Bits*>(place)[i] = packed[word] >> i * 32 / per_word;
          }
        }
      }
    }
  }
}

bool accepts(const ResizeProblem& problem) {
  return problem.filter == ResizeFilter::nearest && keeps_samples(problem) &&
         holds_for_parts(problem, PictureTiling::takes);
}

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  const Resizing resizing(problem, plans, context);
  const Batch out = covered_by_pictures(problem, plans);
  const bool is_aligned = out.alignment >= 4;
  with_bits_of(out.type, [&]<class Bits>(Bits) {
    const int64_t tall_tiles = out.pixels * out.channels / (Strip<Bits>::samples * tallest_tile);
    const int height = tall_tiles < int64_t{16} * context.multiprocessors() ? warps * together : tallest_tile;
    const int spare = is_aligned && !problem.fit ? 0 : Strip<Bits>::per_word - 1;
    const PictureTiling tiling(out.planes(), out.widest * out.plane_channels() + spare, out.tallest,
                               Strip<Bits>::samples, height);
    launch(context, {tiling.blocks(), warps * warp_size}, is_floating(out.type) ? copy_nearest < Bits,
           sizeof(Bits) != 1 > : copy_nearest<Bits, false>, resizing, tiling, is_aligned ? 1 : warps);
  });
}

const Registration word_gather(Variant<ResizeProblem>{
    .info =
        {.name = "word-gather",
         .idea = "A lane copies the nearest samples into whole words, several rows at a time.",
         .inputs = "nearest, in one type and layout, not normalised",
         .aim =
             {{"filter", "nearest"}, {"antialias", ""}, {"cubic", ""}, {"to", ""}, {"mean", ""}, {"std", ""}},
         .takes_f16 = true},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::word_gather_resize
