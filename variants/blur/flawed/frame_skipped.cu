#include "variants/blur/mean.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::frame_skipped_blur {
namespace {

struct InteriorOnly {
  __device__ static void at(const BlurProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const WindowedPlane plane(problem, tiling);
    const int64_t left = sample / plane.in.channels - plane.window.anchor_x;
    const int64_t top = y - plane.window.anchor_y;
    if (left < 0 || top < 0 || left + plane.window.width > plane.in.width ||
        top + plane.window.height > plane.in.height)
      return;
    plane.out.row<uint8_t>(y)[sample] = window_mean<uint8_t>(problem, plane, sample, y);
  }
};

const Registration registered(Variant<BlurProblem>{
    .info = flaw("frame-skipped", "Pixels whose window leaves the image are never written.", "u8",
                 "uninitialised"),
    .accepts = [](const BlurProblem& problem) { return problem.in.type == Type::u8; },
    .run = run_per_sample<InteriorOnly>,
});

}  // namespace
}  // namespace pixelproof::frame_skipped_blur
