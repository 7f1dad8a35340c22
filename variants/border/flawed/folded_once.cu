#include "variants/border/placed.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::folded_once_border {
namespace {

__device__ int reflected(int64_t i, int length) {
  if (i < 0) i = -1 - i;
  if (i >= length) i = 2 * int64_t{length} - 1 - i;
  return static_cast<int>(lesser<int64_t>(greater<int64_t>(i, 0), length - 1));
}

struct FoldedOnce {
  __device__ static void at(const BorderProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const PlacedPlane plane(problem, tiling);
    const int channels = plane.in.channels;
    const int64_t x = reflected(sample / channels - plane.pads.left, plane.in.width);
    plane.out.row<uint8_t>(y)[sample] = plane.in.row<uint8_t>(
        reflected(y - plane.pads.top, plane.in.height))[x * channels + sample % channels];
  }
};

const Registration registered(Variant<BorderProblem>{
    .info = flaw("folded-once",
                 "It reflects once and then clamps, which is wrong where a pad is wider than the image.",
                 "u8, reflect"),
    .accepts =
        [](const BorderProblem& problem) {
          return problem.in.type == Type::u8 && problem.border.mode == BorderMode::reflect;
        },
    .run = run_per_sample<FoldedOnce>,
});

}  // namespace
}  // namespace pixelproof::folded_once_border
