#include "variants/common/flawed.cuh"
#include "variants/label/forest.cuh"

namespace pixelproof::union_by_store_label {
namespace {

struct Unite {
  __device__ static void at(const LabelProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const Mask mask(problem, tiling.plane());
    const PixelParents parents{problem.out.plane(tiling.plane())};
    mask.for_each_link(sample, y, [&](int dx, int dy) {
      const int one = find_root(parents, parents.node(sample, y));
      const int other = find_root(parents, parents.node(sample + dx, y + dy));
      if (one != other) *parents(greater(one, other)) = lesser(one, other);
    });
  }
};

void run(const LabelProblem& problem, Context& context) {
  start_forest(problem, context);
  run_per_sample<Unite>(problem, context);
  number_forest(problem, context);
}

const Registration registered(Variant<LabelProblem>{
    .info = flaw("union-by-store", "A union is a plain store, so of two at once one is lost.", "all",
                 "wrong-partition"),
    .run = run,
});

}  // namespace
}  // namespace pixelproof::union_by_store_label
