#include "variants/common/flawed.cuh"
#include "variants/histogram/bins.cuh"

namespace pixelproof::float_bins_histogram {
namespace {

struct AddByFloats {
  __device__ static void at(const HistogramProblem& problem, int image, int channel, double sample) {
    if (isnan(sample) || sample < problem.low || sample > problem.high) return;
    const float scale = static_cast<float>(problem.bins) / (problem.high - problem.low);
    add_count(problem, image, channel,
              lesser(greater(__float2int_rz((static_cast<float>(sample) - problem.low) * scale), 0),
                     problem.bins - 1),
              1);
  }
};

const Registration registered(Variant<HistogramProblem>{
    .info = flaw("float-bins", "It finds the bin in f32, so a sample beside an edge can cross it.", "all",
                 "wrong-stats"),
    .run = count_each<AddByFloats>,
});

}  // namespace
}  // namespace pixelproof::float_bins_histogram
