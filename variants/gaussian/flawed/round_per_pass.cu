#include "variants/gaussian/flawed/plain_gaussian.cuh"

namespace pixelproof::round_per_pass_gaussian {
namespace {

struct RoundPerPass {
  __device__ static double weight(float exact) { return exact; }
  __device__ static double column(double sum, Rounding rounding) { return narrow<uint8_t>(sum, rounding); }
};

const Registration registered(PlainGaussian<RoundPerPass>::variant(
    "round-per-pass", "Its intermediate image is bytes, so it rounds twice."));

}  // namespace
}  // namespace pixelproof::round_per_pass_gaussian
