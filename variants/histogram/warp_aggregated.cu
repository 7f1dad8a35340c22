#include "variants/histogram/bins.cuh"

namespace pixelproof::warp_aggregated_histogram {
namespace {

struct AddAlike {
  __device__ static void at(const HistogramProblem& problem, int image, int channel, double sample) {
    const int bin = Binning(problem)(sample);
    const unsigned alike = __match_any_sync(__activemask(), bin * 4 + channel);
    if (bin >= 0 && lane_rank() == __ffs(static_cast<int>(alike)) - 1)
      add_count(problem, image, channel, bin, __popc(alike));
  }
};

const Registration registered(Variant<HistogramProblem>{
    .info = {.name = "warp-aggregated",
             .idea = "The lanes that share a bin count themselves, and one of them adds that.",
             .takes_f16 = true},
    .run = count_each<AddAlike>,
});

}  // namespace
}  // namespace pixelproof::warp_aggregated_histogram
