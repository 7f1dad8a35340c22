#include "variants/color/per_pixel.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::swapped_chroma_color {
namespace {

void run(const ColorProblem& given, Context& context) {
  ColorProblem problem = given;
  problem.in.format = ColorFormat::nv21;
  run_per_colour(problem, context);
}

const Registration registered(Variant<ColorProblem>{
    .info = flaw("swapped-chroma", "It takes U for V, so skin turns blue.", "nv12 as the input"),
    .accepts = [](const ColorProblem& problem) { return problem.in.format == ColorFormat::nv12; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::swapped_chroma_color
