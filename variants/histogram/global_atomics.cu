// Exact, but a flat image sends every sample to one address.
#include "variants/histogram/bins.cuh"

namespace pixelproof::global_atomics_histogram {
namespace {

struct AddOne {
  __device__ static void at(const HistogramProblem& problem, int image, int channel, double sample) {
    if (const int bin = Binning(problem)(sample); bin >= 0) add_count(problem, image, channel, bin, 1);
  }
};

const Registration registered(Variant<HistogramProblem>{
    .info = {.name = "global-atomics", .idea = "Every sample adds one in global memory.", .takes_f16 = true},
    .run = count_each<AddOne>,
});

}  // namespace
}  // namespace pixelproof::global_atomics_histogram
