#include "variants/label_stats/keyed.cuh"

namespace pixelproof::warp_aggregated_label_stats {
namespace {

__global__ void add_warps(const __grid_constant__ Keyed keyed, Tiling tiling) {
  if (keyed.slots.is_idle()) return;
  const Plane keys = keyed.keys.batch.plane(tiling.plane());
  const KeyedTallies tallies{keyed, keys};
  const int x = tiling.own_x();
  const int y = tiling.own_y();
  tiling.for_each(keys.width, keys.height, [&](Tile tile) {
    const bool inside = tile.x + x < keys.width && tile.y + y < keys.height;
    const unsigned key = inside ? keyed.keys.checked(keys.row<unsigned>(tile.y + y)[tile.x + x]) : 0;
    const unsigned alike = __match_any_sync(all_lanes, key);
    if (key == 0) return;
    const Part part = Part::run(x, y, 1).across(alike);
    if (lane_rank() == __ffs(static_cast<int>(alike)) - 1) add_to(tallies, key, part, tile);
  });
}

void add(const Keyed& keyed, Context& context) {
  const Tiling tiling = pixel_tiles(keyed.keys.batch);
  launch(context, tiling.thread_per_element(), add_warps, keyed, tiling);
}

const Registration warp_aggregated(Variant<LabelStatsProblem>{
    .info = {.name = "warp-aggregated",
             .idea = "The lanes that share a label add up first, and one of them does the atomics.",
             .takes = {"volume"}},
    .run = [](const LabelStatsProblem& problem, Context& context) { run_stats(problem, context, add); },
});

}  // namespace
}  // namespace pixelproof::warp_aggregated_label_stats
