#include <cuda/atomic>

#include "variants/label/forest.cuh"

namespace pixelproof {
namespace {

/// Calls `visit(parents, node, parent)` with all the block's threads, for each chunk of pixels in raster
/// order.
template <class Visit>
__device__ void for_each_node(const LabelProblem& problem, const Tiling& tiling, Visit visit) {
  const PixelParents parents{problem.out.plane(tiling.plane())};
  const int pixels = parents.out.width * parents.out.height;
  tiling.for_each(pixels, 1, [&](Tile chunk) {
    const bool inside = chunk.x + thread_rank() < pixels;
    const int node = static_cast<int>(chunk.x) + (inside ? thread_rank() : 0);
    visit(parents, node, inside ? parent_of(parents, node) : background);
  });
}

__global__ void plant_roots(LabelProblem problem, Tiling tiling) {
  const Mask mask(problem, tiling.plane());
  const PixelParents parents{problem.out.plane(tiling.plane())};
  tiling.for_each_element(parents.out.width, parents.out.height, [&](int64_t x, int64_t y) {
    parents.out.row<int>(y)[x] = mask(x, y) != 0 ? parents.node(x, y) : background;
  });
}

__global__ void unite_neighbours(LabelProblem problem, Tiling tiling) {
  const Mask mask(problem, tiling.plane());
  const PixelParents parents{problem.out.plane(tiling.plane())};
  tiling.for_each_element(parents.out.width, parents.out.height, [&](int64_t x, int64_t y) {
    const auto link = [&](int dx, int dy) {
      unite(parents, parents.node(x, y), parents.node(x + dx, y + dy));
    };
    mask.for_each_link(x, y, link);
    mask.for_each_link_back(x, y, link);
  });
}

__global__ void count_roots(LabelProblem problem, Tiling tiling, RootCounts roots, Order order) {
  for_each_node(problem, tiling, [&](const PixelParents& parents, int node, int parent) {
    const int count = __syncthreads_count(parent != background && flatten(parents, node) == node);
    if (thread_rank() == 0 && order == Order::raster) roots.of(parents.out)[node / chunk_items] = count;
  });
}

/// A root becomes minus its label.
__global__ void name_roots(LabelProblem problem, Tiling tiling, RootCounts roots, Order order) {
  for_each_node(problem, tiling, [&](const PixelParents& parents, int node, int parent) {
    int64_t* starts = roots.of(parents.out);
    if (order == Order::arrival) {
      if (parent == node)
        *parents(node) =
            -1 - static_cast<int>(atomicAdd(reinterpret_cast<unsigned long long*>(starts), 1ULL));
      return;
    }
    const int before = block_sum(parent == node ? 1 : 0).before;
    if (parent == node)
      *parents(node) = -1 - before - static_cast<int>(starts[node / chunk_items] - starts[0]);
  });
}

/// A root's own thread may already have made its label positive.
__global__ void spread_labels(LabelProblem problem, Tiling tiling) {
  const PixelParents parents{problem.out.plane(tiling.plane())};
  tiling.for_each_element(parents.out.width, parents.out.height, [&](int64_t x, int64_t y) {
    const cuda::atomic_ref<int, cuda::thread_scope_device> own(parents.out.row<int>(y)[x]);
    const int parent = own.load(cuda::memory_order_relaxed);
    const int named = parent < 0 ? parent : parent_of(parents, parent);
    own.store(parent == background ? 0 : greater(named, -named), cuda::memory_order_relaxed);
  });
}

}  // namespace

void start_forest(const LabelProblem& problem, Context& context) {
  const Tiling tiling = pixel_tiles(problem.out);
  launch(context, tiling.thread_per_element(), plant_roots, problem, tiling);
}

void unite_pixels(const LabelProblem& problem, Context& context) {
  const Tiling tiling = pixel_tiles(problem.out);
  launch(context, tiling.thread_per_element(), unite_neighbours, problem, tiling);
}

void number_forest(const LabelProblem& problem, Context& context, Order order) {
  const auto pixels_of = [](const ImageRecord& image) { return int64_t{image.width} * image.height; };
  const RootCounts roots(context, problem.out, ceil_div(pixels_of(problem.out.first), chunk_items),
                         chunk_items, 1);
  const Tiling chunks = Tiling::of_items(problem.out, chunk_items, pixels_of);
  if (order == Order::arrival) roots.clear(context, problem.out);
  launch(context, chunks.thread_per_element(), count_roots, problem, chunks, roots, order);
  if (order == Order::raster) start_labels(problem, roots, context);
  launch(context, chunks.thread_per_element(), name_roots, problem, chunks, roots, order);
  if (order == Order::arrival) start_labels(problem, roots, context);
  const Tiling tiling = pixel_tiles(problem.out);
  launch(context, tiling.thread_per_element(), spread_labels, problem, tiling);
  add_stats(problem, roots, context);
}

}  // namespace pixelproof
