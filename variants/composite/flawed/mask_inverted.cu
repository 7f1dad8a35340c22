#include "variants/common/flawed.cuh"
#include "variants/composite/integer_arithmetic.cuh"

namespace pixelproof::mask_inverted_composite {
namespace {

struct Inverted : IntegerArithmetic<uint8_t> {
  __device__ uint8_t blend(int top, int bottom, int mask) const {
    return IntegerArithmetic::blend(bottom, top, mask);
  }
};

const Registration registered(Variant<CompositeProblem>{
    .info = flaw("mask-inverted", "It interpolates from the top to the bottom, and not the other way.",
                 "u8 with a mask"),
    .accepts = [](const CompositeProblem& problem) { return problem.out.type == Type::u8 && problem.masked; },
    .run = run_per_pixel<uint8_t, Inverted>,
});

}  // namespace
}  // namespace pixelproof::mask_inverted_composite
