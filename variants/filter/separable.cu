// Width + height products instead of width x height. Weights that were rounded after an outer product, as
// most Gaussians are, no longer have rank one, and are not taken.
#include "variants/filter/rank_one.hpp"
#include "variants/filter/weighted.cuh"

namespace pixelproof::separable_filter {
namespace {

constexpr int tile_width = 128;
constexpr int tile_height = 4;

template <class T>
__global__ void filter_separable(FilterProblem problem, Tiling tiling, FilterEnd end,
                                 const RankOne* factors) {
  const WeightedPlane plane(problem, tiling);
  const Window window = plane.window;
  const int columns = tile_width + (window.width - 1) * plane.in.channels;
  auto* column_sums = dynamic_shared<CheckedSum>() + warp_rank() * columns;
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const int64_t y = tile.y + warp_rank();
    if (y >= plane.out.height) return;
    const auto outputs = static_cast<int>(lesser<int64_t>(tile_width, plane.out.row_samples() - tile.x));
    __syncwarp();  // The last tile may still be in use.
    for (int x = lane_rank(); x < columns - tile_width + outputs; x += warp_size) {
      const Column<T> column(plane.in, problem.border, tile.x + x - window.anchor_x * plane.in.channels);
      CheckedSum sum;
      for (int j = 0; j < window.height; ++j) {
        sum.add_product<true>(
            factors->column[j],
            column[border_index(y - window.anchor_y + j, plane.in.height, problem.border.mode)]);
      }
      column_sums[x] = sum;
    }
    __syncwarp();
    for (int x = lane_rank(); x < outputs; x += warp_size) {
      CheckedSum sum;
      for (int i = 0; i < window.width; ++i) {
        const CheckedSum column = column_sums[x + i * plane.in.channels];
        sum.add_product<true>(factors->row[i], column.sum);
        sum.error += fabs(factors->row[i]) * column.error;
      }
      if (!end.store_if_sure(sum, plane.out, tile.x + x, y))
        store_exact_window<T>(problem, plane, tile.x + x, y);
    }
  });
}

void run(const FilterProblem& problem, Context& context) {
  const RankOne factors = *rank_one_factors(*problem.on_host);
  const Tiling tiling = Tiling::of_samples(problem.out, tile_width, tile_height);
  const std::size_t columns = tile_width + (problem.on_host->window.width - 1) * problem.in.plane_channels();
  with_type(problem.in.type, [&]<class T>(T) {
    launch(context, {tiling.blocks(), tile_height * warp_size, tile_height * columns * sizeof(CheckedSum)},
           filter_separable<T>, with_device_weights(problem, context), tiling, FilterEnd(problem),
           context.upload(std::span(&factors, 1)));
  });
}

const Registration separable(Variant<FilterProblem>{
    .info = {.name = "separable",
             .idea = "Columns, then rows, in doubles that track their own error.",
             .inputs = "one set of weights, of rank one exactly",
             .takes_f16 = true},
    .accepts =
        [](const FilterProblem& problem) {
          return !problem.window.varies && rank_one_factors(*problem.on_host).has_value();
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::separable_filter
