#include "variants/common/flawed.cuh"
#include "variants/resize/gather.cuh"

namespace pixelproof::half_pixel_forgotten_resize {
namespace {

void run(const ResizeProblem& given, Context& context) {
  ResizeProblem problem = given;
  problem.mapping = Mapping::corner;
  run_per_output<CheckedGather>(problem, context);
}

const Registration registered(Variant<ResizeProblem>{
    .info = flaw("half-pixel-forgotten",
                 "It scales a pixel's index, and not its centre, so the picture moves.",
                 "half-pixel, with no antialias, but not area"),
    .accepts =
        [](const ResizeProblem& problem) {
          return problem.mapping == Mapping::half_pixel && !problem.antialias &&
                 problem.filter != ResizeFilter::area;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::half_pixel_forgotten_resize
