#include "variants/common/groups.cuh"
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof::packed_composite {
namespace {

template <int channels>
using Tiles = GroupTiling<vector_bytes / channels, 2>;
using Bytes = Group<uint8_t, vector_bytes>;

/// Sixteen bytes of pixels. They are interleaved only when they are used, so that no load waits for another.
template <int channels, bool planar>
class PixelRows {
 public:
  __device__ PixelRows(const Batch& batch, int image) : image_(batch.image(image)) {}

  [[nodiscard]] __device__ Bytes load(int64_t x, int y, int present) const {
    if (!planar) return Bytes::load(row(y, 0) + channels * x, channels * present);
    Bytes planes;
#pragma unroll
    for (int c = 0; c < channels; ++c) {
      const Channel channel = Channel::load(row(y, c) + x, present);
#pragma unroll
      for (int i = 0; i < words; ++i) planes.word(c * words + i) = channel.word(i);
    }
    return planes;
  }

  __device__ static Bytes interleaved(const Bytes& loaded) {
    if (!planar) return loaded;
    Bytes result;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      result.word(i) = channels == 4
                           ? gather_bytes(loaded.word(0), loaded.word(1), loaded.word(2), loaded.word(3), i)
                           : __byte_perm(loaded.word(i / 2), loaded.word(2 + i / 2), 0x5140 + i % 2 * 0x2222);
    }
    return result;
  }

  __device__ void store(int64_t x, int y, int present, const Bytes& bytes) const {
    if (!planar) bytes.store(row(y, 0) + channels * x, channels * present);
#pragma unroll
    for (int c = 0; planar && c < channels; ++c) {
      Channel channel;
#pragma unroll
      for (int i = 0; i < words; ++i) {
        // With four channels, interleaving is its own inverse.
        channel.word(i) = channels == 4
                              ? interleaved(bytes).word(c)
                              : __byte_perm(bytes.word(2 * i), bytes.word(2 * i + 1), 0x6420 + c * 0x1111);
      }
      channel.store(row(y, c) + x, present);
    }
  }

 private:
  static constexpr int words = 4 / channels;  ///< Of each channel.
  using Channel = Group<uint8_t, 4 * words>;

  [[nodiscard]] __device__ uint8_t* row(int y, int channel) const {
    return reinterpret_cast<uint8_t*>(image_.data + y * image_.row_pitch + channel * image_.plane_pitch);
  }

  ImageRecord image_;
};

struct Loaded {
  Bytes top, bottom;
};

template <class Pixels, int channels, bool planar>
__global__ void composite_packed(CompositeProblem problem, Tiles<channels> tiling, Pixels combine) {
  const PixelRows<channels, planar> top(problem.top, tiling.plane());
  const PixelRows<channels, planar> bottom(problem.bottom, tiling.plane());
  const PixelRows<channels, planar> out(problem.out, tiling.plane());
  const ImageRecord size = problem.out.image(tiling.plane());
  tiling.for_each_group(
      size.width, size.height,
      [&](int64_t x, int y, int present) {
        return Loaded{top.load(x, y, present), bottom.load(x, y, present)};
      },
      [&](int64_t x, int y, int present, const Loaded& loaded) {
        const Bytes above = PixelRows<channels, planar>::interleaved(loaded.top);
        const Bytes below = PixelRows<channels, planar>::interleaved(loaded.bottom);
        Bytes result;
#pragma unroll
        for (int i = 0; i < 4; ++i)
          result.word(i) = channels == 4 ? combine(above.word(i), below.word(i))
                                         : combine.of_pairs(above.word(i), below.word(i));
        out.store(x, y, present, result);
      });
}

template <int channels>
void run_with(const CompositeProblem& problem, Context& context) {
  const Tiles<channels> tiling(problem.out, problem.out.images, 1);
  with_alphas(problem, [&]<class Pixels>(Pixels combine) {
    const bool planar = problem.out.layout == Layout::planar;
    launch(context, tiling.shape(),
           planar ? composite_packed<Pixels, channels, true> : composite_packed<Pixels, channels, false>,
           problem, tiling, combine);
  });
}

void run(const CompositeProblem& given, Context& context) {
  CompositeProblem problem = given;
  join_rows(problem.top, problem.bottom, problem.out);
  problem.out.channels == 4 ? run_with<4>(problem, context) : run_with<2>(problem, context);
}

const Registration packed(Variant<CompositeProblem>{
    .info = {.name = "packed",
             .idea = "Sixteen bytes an access; multiplies, or a corrected reciprocal, do the dividing.",
             .inputs = "u8 with no mask",
             // The remainder corrects the reciprocal.
             .meant = {"inexact packed_pixels.cuh"}},
    .accepts =
        [](const CompositeProblem& problem) { return problem.out.type == Type::u8 && !problem.masked; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::packed_composite
