// What many libraries do. It saves a prefix sum, and gives other numbers on every run.
#include "variants/label/forest.cuh"

namespace pixelproof::atomic_counter_label {
namespace {

void run(const LabelProblem& problem, Context& context) {
  start_forest(problem, context);
  unite_pixels(problem, context);
  number_forest(problem, context, Order::arrival);
}

const Registration atomic_counter(Variant<LabelProblem>{
    .info = {.name = "atomic-counter",
             .idea = "Global union-find, whose roots take their numbers from an atomic counter.",
             .accuracy = Accuracy::bounded,
             .repeatability = Repeatability::none,
             .note = "labels are not in raster order"},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::atomic_counter_label
