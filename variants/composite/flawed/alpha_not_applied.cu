#include "variants/common/flawed.cuh"
#include "variants/composite/integer_arithmetic.cuh"

namespace pixelproof::alpha_not_applied_composite {
namespace {

struct NotApplied : IntegerArithmetic<uint8_t> {
  __device__ uint8_t colour(Layers<uint8_t> layers) const {
    return IntegerArithmetic<uint8_t>{
        {parameters.mode, Alpha::premultiplied, parameters.alpha_out, parameters.rounding}}
        .colour(layers);
  }
};

const Registration registered(Variant<CompositeProblem>{
    .info = flaw("alpha-not-applied",
                 "It takes straight colours for premultiplied ones, which leaves bright fringes.",
                 "u8, straight in"),
    .accepts =
        [](const CompositeProblem& problem) {
          return problem.out.type == Type::u8 && !problem.masked && problem.alpha_in == Alpha::straight;
        },
    .run = run_per_pixel<uint8_t, NotApplied>,
});

}  // namespace
}  // namespace pixelproof::alpha_not_applied_composite
