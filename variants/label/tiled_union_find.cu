#include "variants/label/forest.cuh"

namespace pixelproof::tiled_union_find_label {
namespace {

/// Whether a pixel's neighbour lies in its own tile.
__device__ bool in_own_tile(const Tiling& tiling, int dx, int dy) {
  const int x = tiling.own_x() + dx;
  return x >= 0 && x < tiling.width() && tiling.own_y() + dy >= 0;
}

__global__ void unite_in_tiles(LabelProblem problem, Tiling tiling) {
  __shared__ int local[usual_threads];
  const auto in_tile = [&](int node) { return &local[node]; };
  const Mask mask(problem, tiling.plane());
  const PixelParents parents{problem.out.plane(tiling.plane())};
  const int width = tiling.width();
  tiling.for_each(parents.out.width, parents.out.height, [&](Tile tile) {
    const int own = thread_rank();
    const int64_t x = tile.x + tiling.own_x();
    const int64_t y = tile.y + tiling.own_y();
    __syncthreads();  // The last tile may still be in use.
    local[own] = own;
    __syncthreads();
    mask.for_each_link(x, y, [&](int dx, int dy) {
      if (in_own_tile(tiling, dx, dy)) unite(in_tile, own, own + dy * width + dx);
    });
    __syncthreads();
    if (x >= parents.out.width || y >= parents.out.height) return;
    const int root = find_root(in_tile, own);
    parents.out.row<int>(y)[x] =
        mask(x, y) != 0 ? parents.node(tile.x + root % width, tile.y + root / width) : background;
  });
}

__global__ void unite_across_seams(LabelProblem problem, Tiling tiling) {
  if (in_own_tile(tiling, -1, -1) && in_own_tile(tiling, 1, -1)) return;
  const Mask mask(problem, tiling.plane());
  const PixelParents parents{problem.out.plane(tiling.plane())};
  tiling.for_each_element(parents.out.width, parents.out.height, [&](int64_t x, int64_t y) {
    mask.for_each_link(x, y, [&](int dx, int dy) {
      if (!in_own_tile(tiling, dx, dy)) unite(parents, parents.node(x, y), parents.node(x + dx, y + dy));
    });
  });
}

void run(const LabelProblem& problem, Context& context) {
  const Tiling tiling = pixel_tiles(problem.out);
  launch(context, tiling.thread_per_element(), unite_in_tiles, problem, tiling);
  launch(context, tiling.thread_per_element(), unite_across_seams, problem, tiling);
  number_forest(problem, context);
}

const Registration tiled_union_find(Variant<LabelProblem>{
    .info = {.name = "tiled-union-find",
             .idea = "Union-find in each tile's shared memory, and then across the seams.",
             .takes = {"min-area"}},
    .run = whole<run>,
});

}  // namespace
}  // namespace pixelproof::tiled_union_find_label
