#include "variants/label/run_steps.cuh"

namespace pixelproof::run_steps {
namespace {

void label_images(const LabelProblem& problem, Context& context) {
  const Runs runs(problem, context);
  const int tile_words = !runs.of_classes && problem.in.widest <= narrow * word_bits ? narrow : wide;
  const Tiling tiles = Tiling::of_pixels(problem.in, tile_words * word_bits, threads / tile_words);
  unite_in_tiles(problem, tiles, runs, context);
  unite_across_seams(problem, tiles, runs, context);
  if (problem.depth > 1) unite_across_slices(problem, runs, context);
  write_labels(problem, tiles, runs, context);
}

const Registration run_union_find(Variant<LabelProblem>{
    .info = {.name = "run-union-find",
             .idea = "Union-find over runs of bit-packed rows, in tiles and then across seams; stats are "
                     "added run by run.",
             .inputs = "joining non-zero pixels, with fewer than 2^27 words of 32 an image",
             .takes = {"volume", "min-area"}},
    .accepts =
        [](const LabelProblem& problem) {
          return problem.join == Join::nonzero &&
                 words_in(problem.in.widest, problem.in.tallest) * greater(problem.depth, 1) < 1 << 27;
        },
    .run = label_by_runs,
});

}  // namespace

void label_by_runs(const LabelProblem& problem, Context& context) {
  run_whole(problem, context, label_images, true);
}

}  // namespace pixelproof::run_steps
