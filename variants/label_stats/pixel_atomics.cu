// Exact, but a large component sends every one of its pixels to the same few addresses.
#include "variants/label_stats/keyed.cuh"

namespace pixelproof::pixel_atomics_label_stats {
namespace {

__global__ void add_pixels(const __grid_constant__ Keyed keyed, Tiling tiling) {
  if (keyed.slots.is_idle()) return;
  const Plane keys = keyed.keys.batch.plane(tiling.plane());
  const KeyedTallies tallies{keyed, keys};
  tiling.for_each_element(keys.width, keys.height, [&](int64_t x, int64_t y) {
    if (const unsigned key = keyed.keys.checked(keys.row<unsigned>(y)[x]))
      add_to(tallies, key, Part::run(0, 0, 1), {x, y});
  });
}

void add(const Keyed& keyed, Context& context) {
  const Tiling tiling = pixel_tiles(keyed.keys.batch);
  launch(context, tiling.thread_per_element(), add_pixels, keyed, tiling);
}

const Registration pixel_atomics(Variant<LabelStatsProblem>{
    .info = {.name = "pixel-atomics",
             .idea = "Every pixel updates its label's row with seven global atomics.",
             .takes = {"volume"}},
    .run = [](const LabelStatsProblem& problem, Context& context) { run_stats(problem, context, add); },
});

}  // namespace
}  // namespace pixelproof::pixel_atomics_label_stats
