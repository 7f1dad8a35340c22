// The passes grow with a component's longest path, and the host waits for each.
#include "variants/label/forest.cuh"

namespace pixelproof::propagation_label {
namespace {

__global__ void propagate(LabelProblem problem, Tiling tiling, unsigned* changed) {
  const Mask mask(problem, tiling.plane());
  const PixelParents parents{problem.out.plane(tiling.plane())};
  tiling.for_each_element(parents.out.width, parents.out.height, [&](int64_t x, int64_t y) {
    const int own = parents.node(x, y);
    mask.for_each_link(x, y, [&](int dx, int dy) {
      const int other = parents.node(x + dx, y + dy);
      const int mine = parent_of(parents, own);
      const int theirs = parent_of(parents, other);
      if (mine == theirs) return;
      // A label is the index of a pixel, which may have heard of a smaller one by now.
      atomicMin(parents(mine < theirs ? other : own), parent_of(parents, lesser(mine, theirs)));
      if (*static_cast<volatile unsigned*>(changed) == 0) atomicOr(changed, 1);
    });
  });
}

void run(const LabelProblem& problem, Context& context) {
  start_forest(problem, context);
  const Tiling tiling = pixel_tiles(problem.out);
  auto* changed = context.scratch<unsigned>(1);
  for (unsigned again = 1; again != 0;) {
    context.fill(changed, 0, sizeof again);
    launch(context, tiling.thread_per_element(), propagate, problem, tiling, changed);
    check_cuda(
        cudaMemcpyAsync(&again, changed, sizeof again, cudaMemcpyDeviceToHost, context.stream().handle),
        "read a flag");
    synchronize(context.stream());
  }
  number_forest(problem, context);
}

const Registration propagation(Variant<LabelProblem>{
    .info = {.name = "propagation",
             .idea = "Neighbours take the smaller of their labels, until nothing changes."},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::propagation_label
