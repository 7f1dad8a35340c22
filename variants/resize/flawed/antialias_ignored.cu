#include "variants/common/flawed.cuh"
#include "variants/resize/gather.cuh"

namespace pixelproof::antialias_ignored_resize {
namespace {

void run(const ResizeProblem& given, Context& context) {
  ResizeProblem problem = given;
  problem.antialias = false;
  run_per_output<CheckedGather>(problem, context);
}

const Registration registered(Variant<ResizeProblem>{
    .info = flaw("antialias-ignored", "Its filter does not widen, so a reduction skips samples.",
                 "antialias"),
    .accepts = [](const ResizeProblem& problem) { return problem.antialias; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::antialias_ignored_resize
