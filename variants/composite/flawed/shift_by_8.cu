#include "variants/common/flawed.cuh"
#include "variants/composite/integer_arithmetic.cuh"

namespace pixelproof::shift_by_8_composite {
namespace {

struct ShiftBy8 : IntegerArithmetic<uint8_t> {
  __device__ uint8_t alpha(int top, int bottom) const { return wide_alpha(top, bottom) >> 8; }

  __device__ uint8_t colour(Layers<uint8_t> layers) const {
    return lesser(weighted(layers.top, layers.bottom, layers.top_alpha, layers.bottom_alpha), one * one) >> 8;
  }
};

const Registration registered(Variant<CompositeProblem>{
    .info = flaw("shift-by-8", "It divides by 255 with a shift by 8, so white over white is 254.",
                 "u8, premultiplied in and out"),
    .accepts =
        [](const CompositeProblem& problem) {
          return problem.out.type == Type::u8 && !problem.masked &&
                 problem.alpha_in == Alpha::premultiplied && problem.alpha_out == Alpha::premultiplied;
        },
    .run = run_per_pixel<uint8_t, ShiftBy8>,
});

}  // namespace
}  // namespace pixelproof::shift_by_8_composite
