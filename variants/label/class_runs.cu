#include "variants/label/run_steps.cuh"

namespace pixelproof::class_runs_label {
namespace {

const Registration class_runs(Variant<LabelProblem>{
    .info =
        {.name = "class-runs",
         .idea =
             "As run-union-find, over runs of equal pixels, which are compared a word of samples at a time.",
         .inputs = "fewer than 2^26 words of 32 an image",
         .aim = {{"join", "equal"}, {"join", "equal"}, {"join", ""}},
         .takes = {"volume", "min-area"}},
    .accepts =
        [](const LabelProblem& problem) {
          return words_in(problem.in.widest, problem.in.tallest) * greater(problem.depth, 1) < (1 << 26) - 1;
        },
    .run = run_steps::label_by_runs,
});

}  // namespace
}  // namespace pixelproof::class_runs_label
