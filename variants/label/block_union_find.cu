// With 8-connectivity, the foreground of a 2 x 2 block is always connected, so blocks can be the nodes. A
// block is named by its first foreground pixel and not by its corner, which keeps the labels in raster order.
#include "variants/label/forest.cuh"

namespace pixelproof::block_union_find_label {
namespace {

template <bool uniting>
__global__ void visit_blocks(LabelProblem problem, Tiling tiling) {
  const Mask mask(problem, tiling.plane());
  const PixelParents parents{problem.out.plane(tiling.plane())};
  const Plane& out = parents.out;
  tiling.for_each(out.width, out.height, [&](Tile tile) {
    const int64_t x = tile.x + 2 * (thread_rank() % (tiling.width() / 2));
    const int64_t y = tile.y + 2 * (thread_rank() / (tiling.width() / 2));
    bool set[4];
    int own = background;
#pragma unroll
    for (int i = 3; i >= 0; --i) {
      set[i] = mask(x + i % 2, y + i / 2) != 0;
      if (set[i]) own = parents.node(x + i % 2, y + i / 2);
    }
    if (!uniting) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (x + i % 2 < out.width && y + i / 2 < out.height)
          out.row<int>(y + i / 2)[x + i % 2] = set[i] ? own : background;
      }
      return;
    }
    const auto link = [&](int dx, int dy) {
      const bool there = mask(x + dx, y + dy) != 0;
      if (there) unite(parents, own, parents.node(x + dx, y + dy));
      return there;
    };
    if (set[0]) link(-1, -1);
    if (set[1]) link(2, -1);
    if ((set[0] || set[1]) && !link(0, -1)) link(1, -1);
    if ((set[0] || set[2]) && !link(-1, 0)) link(-1, 1);
  });
}

void run(const LabelProblem& problem, Context& context) {
  const int width = greater(fitting_width(problem.out.widest, 2 * warp_size), 2);
  const Tiling tiling = Tiling::of_pixels(problem.out, width, 4 * usual_threads / width);
  launch(context, {tiling.blocks(), usual_threads}, visit_blocks<false>, problem, tiling);
  launch(context, {tiling.blocks(), usual_threads}, visit_blocks<true>, problem, tiling);
  number_forest(problem, context);
}

const Registration block_union_find(Variant<LabelProblem>{
    .info = {.name = "block-union-find",
             .idea = "Global union-find over 2 x 2 blocks, the field's usual baseline.",
             .inputs = "8-connectivity, joining non-zero pixels",
             .takes = {"min-area"}},
    .accepts =
        [](const LabelProblem& problem) {
          return problem.connectivity == 8 && problem.join == Join::nonzero;
        },
    .run = whole<run>,
});

}  // namespace
}  // namespace pixelproof::block_union_find_label
