// Loses to the running sums at every size: it saves global loads, but still adds every tap of every window.
#include "variants/blur/mean.cuh"

namespace pixelproof::tiled_blur {
namespace {

constexpr int tile_width = 32;
constexpr int tile_height = 8;

template <class T>
__global__ void blur_tiled(BlurProblem problem, Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  T* staged = dynamic_shared<T>();
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const int columns = plane.stage(problem.border, tiling, tile, staged);
    const int x = lane_rank();
    const int y = warp_rank();
    if (tile.x + x >= plane.out.row_samples() || tile.y + y >= plane.out.height) return;
    Mean<T> mean;
    for (int j = 0; j < plane.window.height; ++j) {
      for (int i = 0; i < plane.window.width; ++i)
        mean.add(staged[(y + j) * columns + x + i * plane.in.channels]);
    }
    plane.out.row<T>(tile.y + y)[tile.x + x] = mean.finish(plane.area(), problem.rounding);
  });
}

void run(const BlurProblem& problem, Context& context) {
  const Tiling tiling = Tiling::of_samples(problem.out, tile_width, tile_height);
  const LaunchShape shape = tiling.thread_per_element(staged_bytes(problem, tile_width, tile_height));
  with_type(problem.in.type, [&]<class T>(T) { launch(context, shape, blur_tiled<T>, problem, tiling); });
}

const Registration tiled(Variant<BlurProblem>{
    .info = {.name = "tiled",
             .idea = "A block stages its tile and halo in shared memory, so the border is mapped once.",
             .inputs = "windows whose tile fits 99 KiB",
             .takes_f16 = true},
    .accepts =
        [](const BlurProblem& problem) {
          return staged_bytes(problem, tile_width, tile_height) <= most_shared_bytes();
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::tiled_blur
