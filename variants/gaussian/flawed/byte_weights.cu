#include "variants/gaussian/flawed/plain_gaussian.cuh"

namespace pixelproof::byte_weights_gaussian {
namespace {

struct ByteWeights {
  __device__ static double weight(float exact) { return rint(exact * 256.0) / 256; }
  __device__ static double column(double sum, Rounding /*rounding*/) { return sum; }
};

const Registration registered(PlainGaussian<ByteWeights>::variant(
    "byte-weights", "Each weight is rounded to 256ths, so they no longer sum to 1."));

}  // namespace
}  // namespace pixelproof::byte_weights_gaussian
