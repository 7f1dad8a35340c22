#include "variants/common/flawed.cuh"
#include "variants/label_stats/flawed/plain_stats.cuh"

namespace pixelproof::float_centroids_label_stats {
namespace {

struct FloatCentroids : PlainStats {
  __device__ static void add(Sums& sums, float x, float y) {
    atomicAdd(&sums.x, x);
    atomicAdd(&sums.y, y);
  }

  __device__ static void finish(ComponentStats& row, const Sums& sums, int /*width*/) {
    row.centroid_x = sums.x / static_cast<float>(row.area);
    row.centroid_y = sums.y / static_cast<float>(row.area);
  }
};

const Registration registered(Variant<LabelStatsProblem>{
    .info = flaw("float-centroids", "Centroids are summed with f32 atomics, which round, and in any order.",
                 "one image, with its largest label", "wrong-stats"),
    .accepts = [](const LabelStatsProblem& problem) { return takes_plain_stats(problem); },
    .run = run_plain_stats<FloatCentroids>,
});

}  // namespace
}  // namespace pixelproof::float_centroids_label_stats
