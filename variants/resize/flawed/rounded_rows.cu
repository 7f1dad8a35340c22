#include "variants/common/flawed.cuh"
#include "variants/resize/flawed/bilinear.cuh"

namespace pixelproof::rounded_rows_resize {
namespace {

struct Steps {
  __device__ static Between between(const Axis& axis, int output) {
    const Taps<int64_t> taps = axis.taps<int64_t>(output);
    return {taps.base, {static_cast<double>(axis.unit - taps.rest), static_cast<double>(taps.rest)}};
  }

  __device__ static double after_row(double mean, Rounding rounding) {
    return narrow<uint8_t>(mean, rounding);
  }
};

const Registration registered(Variant<ResizeProblem>{
    .info = flaw("rounded-rows", "Its first pass gives bytes, so it rounds twice.",
                 "u8 to u8, linear, half-pixel, and no more"),
    .accepts = is_plain_bilinear,
    .run = run_per_output<Bilinear<Steps>>,
});

}  // namespace
}  // namespace pixelproof::rounded_rows_resize
