#include "variants/composite/integer_arithmetic.cuh"

namespace pixelproof::integer_division_composite {
namespace {

const Registration integer_division(Variant<CompositeProblem>{
    .info = {.name = "integer-division",
             .idea = "Each thread does one pixel in wide integers, and divides once.",
             .inputs = "u8 and u16"},
    .accepts = has_integer_samples,
    .run = run_per_pixel_among<Types<Type::u8, Type::u16>, IntegerArithmetic>,
});

}  // namespace
}  // namespace pixelproof::integer_division_composite
