// A thread for each pixel, in a grid that has the batch's own axes. A small image spends most of its time
// waiting for the kernel's code, and this has the least.
#include <pixelproof/border.hpp>

#include "variants/common/border.cuh"

namespace pixelproof::small_grid_border {
namespace {

constexpr int across = 64;
constexpr int down = 4;

/// The grid's last axis has each image's planes in turn.
struct Planes {
  explicit Planes(const Batch& batch) : first(batch.first), image_pitch(batch.image_pitch) {}

  template <class Bits>
  [[nodiscard]] __device__ Bits* row(unsigned image, unsigned plane, int y) const {
    return reinterpret_cast<Bits*>(first.data + image * image_pitch + plane * first.plane_pitch +
                                   y * first.row_pitch);
  }

  ImageRecord first;
  int64_t image_pitch;
};

template <class Bits>
__global__ void border_small(Planes in, Planes out, Pads pads, BorderRule border, int channels, int planes) {
  const auto x = static_cast<int>(blockIdx.x * across + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * down + threadIdx.y);
  if (x >= out.first.width || y >= out.first.height) return;
  const unsigned image = over_channels(blockIdx.z, planes);
  const unsigned plane = blockIdx.z - image * planes;
  // `border_index` with no branch or division, for pads that fold only once.
  const auto source = [&](int at, int length) {
    const int last = length - 1;
    const int past = at < 0 ? -1 - at : at - length;
    const int mirrored = past + (border.mode == BorderMode::reflect101 ? 1 : 0);
    const int from_edge =
        border.mode == BorderMode::wrap ? last - past : (border.mode == BorderMode::replicate ? 0 : mirrored);
    const int beyond =
        border.mode == BorderMode::constant ? outside : (at < 0 ? from_edge : last - from_edge);
    return past < 0 ? at : beyond;
  };
  const int column = source(x - pads.left, in.first.width);
  const int row = source(y - pads.top, in.first.height);
  const Bits* from = in.row<Bits>(image, plane, row) + column * channels;
  unsigned pixel[4];
#pragma unroll
  for (int c = 0; c < 4; ++c) {
    pixel[c] = border_value<unsigned>(border, c == 0 ? static_cast<int>(plane) : c);
    if (c < channels && (column | row) != outside) pixel[c] = from[c];
  }
  Bits* to = out.row<Bits>(image, plane, y) + x * channels;
#pragma unroll
  for (int c = 0; c < 4; ++c) {
    if (c < channels) to[c] = static_cast<Bits>(pixel[c]);
  }
}

bool accepts(const BorderProblem& problem) {
  constexpr int most_blocks = 65535;
  const Batch& in = problem.in;
  const Batch& out = problem.out;
  const bool folds =
      problem.border.mode != BorderMode::constant && problem.border.mode != BorderMode::replicate;
  const auto fits = [&](int before, int inner, int outer) {
    return outer <= most_blocks && before >= 0 && before <= outer - inner &&
           (!folds || greater(before, outer - inner - before) < inner);
  };
  return in.ragged == nullptr && out.ragged == nullptr && !problem.pads.varies &&
         out.planes() <= most_blocks && fits(problem.pads.common.left, in.widest, out.widest) &&
         fits(problem.pads.common.top, in.tallest, out.tallest);
}

void run(const BorderProblem& problem, Context& context) {
  const Batch& out = problem.out;
  const dim3 grid(ceil_div(out.widest, across), ceil_div(out.tallest, down), out.planes());
  with_bits_of(out.type, [&]<class Bits>(Bits) {
    launch(context, {grid, dim3(across, down)}, border_small<Bits>, Planes(problem.in), Planes(out),
           problem.pads.common, problem.border, out.plane_channels(), out.planes_per_image());
  });
}

const Registration small_grid(Variant<BorderProblem>{
    .info = {.name = "small-grid",
             .idea = "Each thread maps one pixel, with no loop, division or table before its load.",
             .inputs = "a tensor with sides below 2^16 and one set of pads, which fold or wrap only once",
             .takes_f16 = true},
    .accepts = accepts,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::small_grid_border
