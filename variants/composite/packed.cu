#include "variants/common/groups.cuh"
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof::packed_composite {
namespace {

constexpr int pixels = 4;
using Tiles = GroupTiling<pixels, 2>;
using Bytes = Group<uint8_t, 4 * pixels>;

/// Four pixels. They are interleaved only when they are used, so that no load waits for another.
template <bool planar>
class PixelRows {
 public:
  __device__ PixelRows(const Batch& batch, int image) : image_(batch.image(image)) {}

  [[nodiscard]] __device__ Bytes load(int64_t x, int y, int present) const {
    if (!planar) return Bytes::load(row(y, 0) + 4 * x, 4 * present);
    Bytes channels;
#pragma unroll
    for (int c = 0; c < 4; ++c)
      channels.word(c) = Group<uint8_t, pixels>::load(row(y, c) + x, present).word(0);
    return channels;
  }

  __device__ static Bytes interleaved(const Bytes& loaded) { return planar ? transposed(loaded) : loaded; }

  __device__ void store(int64_t x, int y, int present, const Bytes& bytes) const {
    if (!planar) bytes.store(row(y, 0) + 4 * x, 4 * present);
#pragma unroll
    for (int c = 0; planar && c < 4; ++c) {
      Group<uint8_t, pixels> channel;
      channel.word(0) = transposed(bytes).word(c);
      channel.store(row(y, c) + x, present);
    }
  }

 private:
  [[nodiscard]] __device__ uint8_t* row(int y, int channel) const {
    return reinterpret_cast<uint8_t*>(image_.data + y * image_.row_pitch + channel * image_.plane_pitch);
  }

  __device__ static Bytes transposed(const Bytes& bytes) {
    Bytes result;
#pragma unroll
    for (int i = 0; i < 4; ++i)
      result.word(i) = gather_bytes(bytes.word(0), bytes.word(1), bytes.word(2), bytes.word(3), i);
    return result;
  }

  ImageRecord image_;
};

struct Loaded {
  Bytes top, bottom;
};

template <class Pixels, bool planar>
__global__ void composite_packed(CompositeProblem problem, Tiles tiling, Pixels combine) {
  const PixelRows<planar> top(problem.top, tiling.plane());
  const PixelRows<planar> bottom(problem.bottom, tiling.plane());
  const PixelRows<planar> out(problem.out, tiling.plane());
  const ImageRecord size = problem.out.image(tiling.plane());
  tiling.for_each_group(
      size.width, size.height,
      [&](int64_t x, int y, int present) {
        return Loaded{top.load(x, y, present), bottom.load(x, y, present)};
      },
      [&](int64_t x, int y, int present, const Loaded& loaded) {
        const Bytes above = PixelRows<planar>::interleaved(loaded.top);
        const Bytes below = PixelRows<planar>::interleaved(loaded.bottom);
        Bytes result;
#pragma unroll
        for (int i = 0; i < pixels; ++i) result.word(i) = combine(above.word(i), below.word(i));
        out.store(x, y, present, result);
      });
}

void run(const CompositeProblem& given, Context& context) {
  CompositeProblem problem = given;
  join_rows(problem.top, problem.bottom, problem.out);
  const Tiles tiling(problem.out, problem.out.images, 1);
  with_alphas(problem, [&]<class Pixels>(Pixels combine) {
    const bool planar = problem.out.layout == Layout::planar;
    launch(context, tiling.shape(), planar ? composite_packed<Pixels, true> : composite_packed<Pixels, false>,
           problem, tiling, combine);
  });
}

const Registration packed(Variant<CompositeProblem>{
    .info = {.name = "packed",
             .idea = "Four pixels an access; multiplies, or a corrected reciprocal, do the dividing.",
             .inputs = "u8 with four channels, and no mask",
             // The remainder corrects the reciprocal.
             .meant = {"inexact packed_pixels.cuh"}},
    .accepts = has_byte_pixels,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::packed_composite
