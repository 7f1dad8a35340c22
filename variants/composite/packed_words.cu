// A crop of RGBA bytes is aligned only to its pixels, so a lane moves one pixel an access.
//
//     lane     0 1 ... 31 | 0 1 ... 31 | 0 1 ... 31 | 0 1 ... 31      a warp has 128 pixels of a row
//
// The grid has the batch's own axes, so the first load is a few instructions from the start.
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof::packed_words_composite {
namespace {

constexpr int pixels = 4;
constexpr int rows = 4;

struct Words {
  explicit Words(const Batch& batch)
      : data(batch.first.data), row_pitch(batch.first.row_pitch), image_pitch(batch.image_pitch) {}

  [[nodiscard]] __device__ unsigned* row(unsigned y) const {
    return reinterpret_cast<unsigned*>(data + blockIdx.z * image_pitch + y * row_pitch);
  }

  std::byte* data;
  int64_t row_pitch, image_pitch;
};

template <class Pixels>
__global__ void composite_words(Words top, Words bottom, Words out, unsigned width, unsigned height,
                                Pixels combine) {
  const unsigned x = blockIdx.x * (pixels * warp_size) + threadIdx.x;
  const unsigned y = blockIdx.y * rows + threadIdx.y;
  if (y >= height) return;
  const unsigned* own_top = top.row(y) + x;
  const unsigned* own_bottom = bottom.row(y) + x;
  unsigned above[pixels] = {};
  unsigned below[pixels] = {};
#pragma unroll
  for (int i = 0; i < pixels; ++i) {
    if (x + i * warp_size < width) above[i] = own_top[i * warp_size], below[i] = own_bottom[i * warp_size];
  }
  unsigned* own_out = out.row(y) + x;
#pragma unroll
  for (int i = 0; i < pixels; ++i) {
    const unsigned result = combine(above[i], below[i]);
    if (x + i * warp_size < width) own_out[i * warp_size] = result;
  }
}

bool accepts(const CompositeProblem& problem) {
  constexpr int most_blocks = 65535;
  const auto has_words = [](const Batch& batch) {
    return batch.ragged == nullptr && batch.layout == Layout::interleaved && batch.alignment >= 4;
  };
  return has_byte_pixels(problem) && has_words(problem.top) && has_words(problem.bottom) &&
         has_words(problem.out) && problem.out.tallest <= rows * most_blocks &&
         problem.out.images <= most_blocks;
}

void run(const CompositeProblem& problem, Context& context) {
  const auto width = static_cast<unsigned>(problem.out.widest);
  const auto height = static_cast<unsigned>(problem.out.tallest);
  const dim3 grid(ceil_div(width, pixels * warp_size), ceil_div(height, rows), problem.out.images);
  with_alphas(problem, [&]<class Pixels>(Pixels combine) {
    launch(context, {grid, dim3(warp_size, rows)}, composite_words<Pixels>, Words(problem.top),
           Words(problem.bottom), Words(problem.out), width, height, combine);
  });
}

const Registration packed_words(Variant<CompositeProblem>{
    .info = {.name = "packed-words",
             .idea = "The arithmetic of `packed`, a pixel an access, as the crop of a larger image allows.",
             .inputs = "a tensor of interleaved u8 with four channels and no mask, whose pixels are aligned",
             // The remainder corrects the reciprocal.
             .meant = {"inexact packed_pixels.cuh"}},
    .accepts = accepts,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::packed_words_composite
