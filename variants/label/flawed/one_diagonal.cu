#include "variants/common/flawed.cuh"
#include "variants/label/forest.cuh"

namespace pixelproof::one_diagonal_label {
namespace {

struct Unite {
  __device__ static void at(const LabelProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const Mask mask(problem, tiling.plane());
    const PixelParents parents{problem.out.plane(tiling.plane())};
    mask.for_each_link(sample, y, [&](int dx, int dy) {
      if (dx <= 0) unite(parents, parents.node(sample, y), parents.node(sample + dx, y + dy));
    });
  }
};

void run(const LabelProblem& problem, Context& context) {
  start_forest(problem, context);
  run_per_sample<Unite>(problem, context);
  number_forest(problem, context);
}

const Registration registered(Variant<LabelProblem>{
    .info = flaw("one-diagonal", "It looks up and to the left, but forgets up and to the right.",
                 "8-connectivity", "wrong-partition"),
    .accepts = [](const LabelProblem& problem) { return problem.connectivity == 8; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::one_diagonal_label
