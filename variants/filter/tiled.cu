#include "variants/filter/weighted.cuh"

namespace pixelproof::tiled_filter {
namespace {

constexpr int tile_height = 32;
constexpr int warps = 8;

template <class T>
__global__ void filter_tiled(FilterProblem problem, Tiling tiling, FilterEnd end) {
  const WeightedPlane plane(problem, tiling);
  if (!plane.valid) return;
  T* staged = dynamic_shared<T>();
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const int columns = plane.stage(problem.border, tiling, tile, staged);
    const int64_t sample = tile.x + lane_rank();
    for (int y = warp_rank();
         y < tiling.height() && tile.y + y < plane.out.height && sample < plane.out.row_samples();
         y += warps) {
      CheckedSum sum;
      for (int j = 0; j < plane.window.height; ++j) {
        const T* row = staged + (y + j) * columns + lane_rank();
        for (int i = 0; i < plane.window.width; ++i)
          sum.add_product<std::is_same_v<T, int>>(plane.weight(i, j), row[i * plane.in.channels]);
      }
      if (!end.store_if_sure(sum, plane.out, sample, tile.y + y))
        store_exact_window<T>(problem, plane, sample, tile.y + y);
    }
  });
}

void run(const FilterProblem& problem, Context& context) {
  const bool tall_fits = staged_bytes(problem, warp_size, tile_height) <= most_shared_bytes();
  const int height = lesser(tall_fits ? tile_height : warps, problem.out.tallest);
  const Tiling tiling = Tiling::of_samples(problem.out, warp_size, height);
  with_type(problem.in.type, [&]<class T>(T) {
    launch(context, {tiling.blocks(), warps * warp_size, staged_bytes(problem, warp_size, height)},
           filter_tiled<T>, with_device_weights(problem, context), tiling, FilterEnd(problem));
  });
}

const Registration tiled(Variant<FilterProblem>{
    .info = {.name = "tiled",
             .idea = "A tile in shared memory, and sums in double that track their own error; doubtful "
                     "pixels are redone exactly.",
             .takes_f16 = true},
    .accepts =
        [](const FilterProblem& problem) {
          return staged_bytes(problem, warp_size, warps) <= most_shared_bytes();
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::tiled_filter
