#include "variants/blur/mean.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::round_per_pass_blur {
namespace {

struct RoundPerPass {
  __device__ static void at(const BlurProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const WindowedPlane plane(problem, tiling);
    int column = 0;
    int sum = 0;
    plane.for_each_tap<uint8_t>(problem.border, sample, y, [&](int value, int /*i*/, int j) {
      column += value;
      if (j < plane.window.height - 1) return;
      sum += divide_rounded(column, plane.window.height, problem.rounding);
      column = 0;
    });
    plane.out.row<uint8_t>(y)[sample] = divide_rounded(sum, plane.window.width, problem.rounding);
  }
};

const Registration registered(Variant<BlurProblem>{
    .info = flaw("round-per-pass", "A separable blur whose intermediate is bytes, so it rounds twice.", "u8"),
    .accepts = [](const BlurProblem& problem) { return problem.in.type == Type::u8; },
    .run = run_per_sample<RoundPerPass>,
});

}  // namespace
}  // namespace pixelproof::round_per_pass_blur
