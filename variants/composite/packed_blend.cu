// A thread has two groups of 16 samples, whatever pixels they belong to.
//
//     samples   | b r g b r g b r g b r g b r g b |
//     mask        0 1     2     3     4     5         with three channels, a group touches six pixels
#include "variants/common/groups.cuh"
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof::packed_blend_composite {
namespace {

using Tiles = GroupTiling<vector_bytes, 2>;
using Bytes = Group<uint8_t, vector_bytes>;

/// The mask bytes of the pixels that 16 samples touch.
template <int channels>
class MaskBytes {
 public:
  MaskBytes() = default;
  __device__ MaskBytes(const uint8_t* row, int64_t sample, int present)
      : phase_(static_cast<int>(sample % channels)) {
    const uint8_t* first = row + sample / channels;
    if constexpr (channels == 3) {
#pragma unroll
      for (int i = 0; i < 6; ++i) bytes_[i] = 3 * i < phase_ + present ? first[i] : 0;
    } else {
      bytes_ = Whole::load(first, present / channels);
    }
  }

  __device__ unsigned of_sample(int i) const {
    if constexpr (channels == 3)
      return i % 3 != 0 && phase_ + i % 3 >= 3 ? bytes_[lesser(i / 3 + 1, 5)] : bytes_[i / 3];
    return bytes_[i / channels];
  }

 private:
  using Whole = Group<uint8_t, vector_bytes / (channels == 3 ? 4 : channels)>;

  int phase_ = 0;
  std::conditional_t<channels == 3, unsigned[6], Whole> bytes_{};
};

template <int channels>
struct Loaded {
  Bytes top, bottom;
  MaskBytes<channels> mask;
};

template <int channels>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 4)
    blend_packed(CompositeProblem problem, Tiles tiling, unsigned bias) {
  const Plane top = problem.top.plane(tiling.plane());
  const Plane bottom = problem.bottom.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  const Plane mask = problem.mask.plane(out.image);
  tiling.for_each_group(
      out.row_samples(), out.height,
      [&](int64_t x, int y, int present) {
        return Loaded<channels>{Bytes::load(top.row<uint8_t>(y) + x, present),
                                Bytes::load(bottom.row<uint8_t>(y) + x, present),
                                {mask.row<uint8_t>(y), x, present}};
      },
      [&](int64_t x, int y, int present, const Loaded<channels>& loaded) {
        const auto blended = [&](int i) {
          return blend_bytes(loaded.top[i], loaded.bottom[i], loaded.mask.of_sample(i), bias);
        };
        Bytes result;
#pragma unroll
        for (int i = 0; i < vector_bytes; i += 4)
          result.word(i / 4) = gather_bytes(blended(i), blended(i + 1), blended(i + 2), blended(i + 3), 3);
        result.store(out.row<uint8_t>(y) + x, present);
      });
}

void run(const CompositeProblem& given, Context& context) {
  CompositeProblem problem = given;
  join_rows(problem.top, problem.bottom, problem.mask, problem.out);
  const Tiles tiling(problem.out, problem.out.planes(), problem.out.plane_channels());
  with_channels(problem.out.plane_channels(), [&](auto channels) {
    launch(context, tiling.shape(), blend_packed<channels.value>, problem, tiling,
           blend_bias(problem.rounding));
  });
}

const Registration packed_blend(Variant<CompositeProblem>{
    .info = {.name = "packed-blend",
             .idea = "Sixteen samples an access, whatever pixels they belong to, and a multiply to divide.",
             .inputs = "u8 with a mask"},
    .accepts = [](const CompositeProblem& problem) { return problem.out.type == Type::u8 && problem.masked; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::packed_blend_composite
