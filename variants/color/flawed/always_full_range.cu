#include "variants/color/per_pixel.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::always_full_range_color {
namespace {

void run(const ColorProblem& given, Context& context) {
  ColorProblem problem = given;
  problem.range = ColorRange::full;
  run_per_colour(problem, context);
}

const Registration registered(Variant<ColorProblem>{
    .info = flaw("always-full-range",
                 "It takes video's 16 to 235 for 0 to 255, so a decoded picture is washed out.",
                 "the limited range"),
    .accepts = [](const ColorProblem& problem) { return problem.range == ColorRange::limited; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::always_full_range_color
