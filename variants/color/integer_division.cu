#include "variants/color/per_pixel.cuh"

namespace pixelproof::integer_division_color {
namespace {

const Registration integer_division(Variant<ColorProblem>{
    .info = {.name = "integer-division",
             .idea = "Each thread does one pixel in 64-bit integers, and divides once."},
    .run = run_per_colour,
});

}  // namespace
}  // namespace pixelproof::integer_division_color
