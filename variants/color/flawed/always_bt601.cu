#include "variants/color/per_pixel.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::always_bt601_color {
namespace {

void run(const ColorProblem& given, Context& context) {
  ColorProblem problem = given;
  problem.matrix = ColorMatrix::bt601;
  run_per_colour(problem, context);
}

const Registration registered(Variant<ColorProblem>{
    .info = flaw("always-bt601", "It has one matrix built in, so the hues of HD video shift.",
                 "bt709 and bt2020"),
    .accepts = [](const ColorProblem& problem) { return problem.matrix != ColorMatrix::bt601; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::always_bt601_color
