#include "variants/label/forest.cuh"

namespace pixelproof::global_union_find_label {
namespace {

void run(const LabelProblem& problem, Context& context) {
  start_forest(problem, context);
  unite_pixels(problem, context);
  number_forest(problem, context);
}

const Registration global_union_find(Variant<LabelProblem>{
    .info = {.name = "global-union-find",
             .idea = "Each pixel unites with its neighbours, by atomics in global memory.",
             .takes = {"volume", "min-area"}},
    .run = whole<run>,
});

}  // namespace
}  // namespace pixelproof::global_union_find_label
