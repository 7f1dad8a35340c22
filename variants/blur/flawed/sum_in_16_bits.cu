#include "variants/blur/mean.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::sum_in_16_bits_blur {
namespace {

struct ShortSum {
  __device__ static void at(const BlurProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const WindowedPlane plane(problem, tiling);
    std::uint16_t sum = 0;
    plane.for_each_tap<uint8_t>(problem.border, sample, y,
                                [&](int value, int /*i*/, int /*j*/) { sum += value; });
    plane.out.row<uint8_t>(y)[sample] = divide_rounded<int>(sum, plane.area(), problem.rounding);
  }
};

const Registration registered(Variant<BlurProblem>{
    .info = flaw("sum-in-16-bits", "The sum is 16 bits, which a window of 17 x 17 can overflow.", "u8"),
    .accepts = [](const BlurProblem& problem) { return problem.in.type == Type::u8; },
    .run = run_per_sample<ShortSum>,
});

}  // namespace
}  // namespace pixelproof::sum_in_16_bits_blur
