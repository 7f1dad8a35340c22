// To a half or a quarter, where each output is the plain mean of its own square. A lane has 48 bytes of each
// of the square's rows, which hold whole squares of any channels.
//
//     row 0    | r g b r | g b r g | b r g b | ...      a dot product picks one channel's bytes out of a word
//     row 1    | r g b r | g b r g | b r g b | ...
//     output     r g b         r g b
#include "runtime/intrinsics.cuh"
#include "variants/common/byte_divider.cuh"
#include "variants/common/warp_row.cuh"
#include "variants/resize/resizing.cuh"

namespace pixelproof::whole_ratio_resize {
namespace {

constexpr int lane_vectors = 3;
constexpr int lane_bytes = lane_vectors * vector_bytes;
constexpr int warps = 4;

/// A 1 in each byte of a word that an output takes.
template <int ratio, int channels>
__host__ __device__ constexpr unsigned taken_by(int output, int word) {
  unsigned ones = 0;
  for (int tap = 0; tap < ratio; ++tap) {
    const int byte = (output / channels * ratio + tap) * channels + output % channels;
    if (byte / 4 == word) ones |= 1U << 8 * (byte % 4);
  }
  return ones;
}

template <int ratio, int channels>
__global__ void __launch_bounds__(warps* warp_size)
    resize_squares(Batch all_in, Batch all_out, Tiling tiling, ByteDivider divider) {
  constexpr int outputs = lane_bytes / ratio;
  __shared__ uint4 all_rows[warps][ratio][warp_size * lane_vectors];
  const Plane in = all_in.plane(tiling.plane());
  const Plane out = all_out.plane(tiling.plane());
  tiling.for_each(out.row_samples(), out.height, [&](Tile tile) {
    const int64_t y = tile.y + warp_rank();
    if (y >= out.height) return;

    // 1. Load every row. Lanes fetch vectors side by side, and take their own from shared memory.
    auto& rows = all_rows[warp_rank()];
#pragma unroll
    for (int i = 0; i < ratio * lane_vectors; ++i) {
      const int vector = i % lane_vectors * warp_size + lane_rank();
      const int64_t byte = tile.x * ratio + vector * vector_bytes;
      uint4& to = rows[i / lane_vectors][vector];
      if (byte < in.row_samples()) {
        start_copy(&to, reinterpret_cast<const uint4*>(in.row<uint8_t>(y * ratio + i / lane_vectors) + byte));
      } else {
        to = {};
      }
    }
    finish_copies();
    __syncwarp();
    uint4 vectors[ratio][lane_vectors];
#pragma unroll
    for (int i = 0; i < ratio * lane_vectors; ++i)
      vectors[i / lane_vectors][i % lane_vectors] =
          rows[i / lane_vectors][lane_rank() * lane_vectors + i % lane_vectors];

    // 2. Add up each square.
    unsigned sums[outputs];
#pragma unroll
    for (int output = 0; output < outputs; ++output) {
      sums[output] = divider.bias();
#pragma unroll
      for (int word = 0; word < lane_bytes / 4; ++word) {
        const unsigned ones = taken_by<ratio, channels>(output, word);
#pragma unroll
        for (int row = 0; row < ratio && ones != 0; ++row) {
          const uint4& vector = vectors[row][word / 4];
          const unsigned words[4] = {vector.x, vector.y, vector.z, vector.w};
          sums[output] = __dp4a(words[word % 4], ones, sums[output]);
        }
      }
    }

    // 3. Divide and store.
    const auto means = divider.words(sums);
    store_warp_row<warps, outputs / 4>(
        out.row<uint8_t>(y) + tile.x, means.data(),
        static_cast<int>(lesser<int64_t>(out.row_samples() - tile.x, warp_size * outputs)));
  });
}

int ratio_of(const ResizeProblem& problem) { return problem.in.first.width / problem.out.first.width; }

/// Halving with a linear filter and no antialias takes the same two taps as `area`.
bool accepts(const ResizeProblem& problem) {
  const int ratio = ratio_of(problem);
  const bool is_halved = ratio == 2 && problem.filter == ResizeFilter::linear &&
                         problem.mapping == Mapping::half_pixel && !problem.antialias;
  const bool is_small_area = problem.filter == ResizeFilter::area && (ratio == 2 || ratio == 4);
  if (!resamples_bytes(problem) || problem.in.alignment != vector_bytes || (!is_halved && !is_small_area))
    return false;
  for (int image = 0;
       image < (problem.in.ragged != nullptr || problem.out.ragged != nullptr ? problem.in.images : 1);
       ++image) {
    const ImageRecord in = problem.in.host_image(image);
    const ImageRecord out = problem.out.host_image(image);
    if (in.width != int64_t{out.width} * ratio || in.height != int64_t{out.height} * ratio ||
        int64_t{in.width} * problem.in.plane_channels() % vector_bytes != 0)
      return false;
  }
  return true;
}

void run(const ResizeProblem& problem, Context& context) {
  const int ratio = ratio_of(problem);
  const Tiling tiling = Tiling::of_samples(problem.out, warp_size * lane_bytes / ratio, warps);
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    launch(context, {tiling.blocks(), warps * warp_size},
           ratio == 2 ? resize_squares<2, channels.value> : resize_squares<4, channels.value>, problem.in,
           problem.out, tiling, ByteDivider(ratio * ratio, problem.rounding));
  });
}

const Registration whole_ratio(Variant<ResizeProblem>{
    .info = {.name = "whole-ratio",
             .idea = "Where each output is the mean of its own square, dot products add up 48 bytes a lane.",
             .inputs = "u8 to u8 in aligned rows of whole vectors, to a half by linear or area, or to a "
                       "quarter by area",
             .aim = {{"to", ""},
                     {"mean", ""},
                     {"std", ""},
                     {"mapping", ""},
                     {"antialias", ""},
                     {"filter", "area"},
                     {"filter", "area"},
                     {"filter", "linear"}}},
    .accepts = accepts,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::whole_ratio_resize
