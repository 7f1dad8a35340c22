#include "variants/common/flawed.cuh"
#include "variants/resize/flawed/bilinear.cuh"

namespace pixelproof::float_coordinates_resize {
namespace {

struct Steps {
  __device__ static Between between(const Axis& axis, int output) {
    const float centre = (static_cast<float>(output) + 0.5F) *
                             (static_cast<float>(axis.inputs) / static_cast<float>(axis.outputs)) -
                         0.5F;
    const double share = static_cast<double>(centre) - floorf(centre);
    return {static_cast<int64_t>(floorf(centre)), {1 - share, share}};
  }

  __device__ static double after_row(double mean, Rounding /*rounding*/) { return mean; }
};

const Registration registered(Variant<ResizeProblem>{
    .info = flaw("float-coordinates", "Its centres are in f32, so they drift, and ties fall either way.",
                 "u8 to u8, linear, half-pixel, and no more"),
    .accepts = is_plain_bilinear,
    .run = run_per_output<Bilinear<Steps>>,
});

}  // namespace
}  // namespace pixelproof::float_coordinates_resize
