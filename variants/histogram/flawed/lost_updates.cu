#include "variants/common/flawed.cuh"
#include "variants/histogram/bins.cuh"

namespace pixelproof::lost_updates_histogram {
namespace {

struct AddPlainly {
  __device__ static void at(const HistogramProblem& problem, int image, int channel, double sample) {
    if (const int bin = Binning(problem)(sample); bin >= 0) ++problem.counts_of(image, channel)[bin];
  }
};

const Registration registered(Variant<HistogramProblem>{
    .info = flaw("lost-updates", "It adds without an atomic, so threads overwrite one another.", "all",
                 "wrong-stats"),
    .run = count_each<AddPlainly>,
});

}  // namespace
}  // namespace pixelproof::lost_updates_histogram
