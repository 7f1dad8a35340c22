#include "variants/common/flawed.cuh"
#include "variants/histogram/bins.cuh"

namespace pixelproof::high_excluded_histogram {
namespace {

struct AddBelowHigh {
  __device__ static void at(const HistogramProblem& problem, int image, int channel, double sample) {
    if (const int bin = Binning(problem)(sample); bin >= 0 && sample < problem.high)
      add_count(problem, image, channel, bin, 1);
  }
};

const Registration registered(Variant<HistogramProblem>{
    .info = flaw("high-excluded", "It leaves out the top of the range, and so the brightest samples.", "all",
                 "wrong-stats"),
    .run = count_each<AddBelowHigh>,
});

}  // namespace
}  // namespace pixelproof::high_excluded_histogram
