#include "variants/blur/mean.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::truncating_divide_blur {
namespace {

struct Truncating {
  __device__ static void at(const BlurProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const WindowedPlane plane(problem, tiling);
    int sum = 0;
    plane.for_each_tap<uint8_t>(problem.border, sample, y,
                                [&](int value, int /*i*/, int /*j*/) { sum += value; });
    plane.out.row<uint8_t>(y)[sample] = sum / plane.area();
  }
};

const Registration registered(Variant<BlurProblem>{
    .info = flaw("truncating-divide", "A plain integer division, which darkens by half a level.", "u8"),
    .accepts = [](const BlurProblem& problem) { return problem.in.type == Type::u8; },
    .run = run_per_sample<Truncating>,
});

}  // namespace
}  // namespace pixelproof::truncating_divide_blur
