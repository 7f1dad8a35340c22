#include "variants/common/flawed.cuh"
#include "variants/label_stats/flawed/plain_stats.cuh"

namespace pixelproof::box_from_first_pixel_label_stats {
namespace {

struct FromFirst : PlainStats {
  __device__ static void finish(ComponentStats& row, const Sums& /*sums*/, int width) {
    row.width -= row.first % width - row.left;
    row.left = row.first % width;
  }
};

const Registration registered(Variant<LabelStatsProblem>{
    .info = flaw("box-from-first-pixel",
                 "The box's left edge is the first pixel's, which need not be the leftmost.",
                 "one image, with its largest label", "wrong-stats"),
    .accepts = [](const LabelStatsProblem& problem) { return takes_plain_stats(problem); },
    .run = run_plain_stats<FromFirst>,
});

}  // namespace
}  // namespace pixelproof::box_from_first_pixel_label_stats
