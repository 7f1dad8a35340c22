#include "variants/blur/mean.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::missing_barrier_blur {
namespace {

constexpr int tile_height = 8;

__global__ void blur_unsynchronised(BlurProblem problem, Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  const Window window = plane.window;
  const int channels = plane.in.channels;
  const int columns = warp_size + (window.width - 1) * channels;
  auto* staged = dynamic_shared<uint8_t>();
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    for (int i = thread_rank(); i < columns * (tile_height + window.height - 1); i += usual_threads) {
      const Column<uint8_t> column(plane.in, problem.border,
                                   tile.x + i % columns - window.anchor_x * channels);
      staged[i] =
          column[border_index(tile.y + i / columns - window.anchor_y, plane.in.height, problem.border.mode)];
    }
    if (tile.x + lane_rank() >= plane.out.row_samples() || tile.y + warp_rank() >= plane.out.height) return;
    int sum = 0;
    for (int j = 0; j < window.height; ++j) {
      for (int i = 0; i < window.width; ++i)
        sum += staged[(warp_rank() + j) * columns + lane_rank() + i * channels];
    }
    plane.out.row<uint8_t>(tile.y + warp_rank())[tile.x + lane_rank()] =
        divide_rounded(sum, plane.area(), problem.rounding);
  });
}

void run(const BlurProblem& problem, Context& context) {
  const Tiling tiling = Tiling::of_samples(problem.out, warp_size, tile_height);
  launch(context, tiling.thread_per_element(staged_bytes(problem, warp_size, tile_height)),
         blur_unsynchronised, problem, tiling);
}

const Registration registered(Variant<BlurProblem>{
    .info = flaw("missing-barrier", "No barrier stands between staging a tile and reading it.",
                 "u8, with windows whose tile fits 16 KiB", "unrepeatable or uninitialised"),
    .accepts =
        [](const BlurProblem& problem) {
          return problem.in.type == Type::u8 && staged_bytes(problem, warp_size, tile_height) <= 16 * 1024;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::missing_barrier_blur
