#include "variants/measure/accumulators.cuh"

namespace pixelproof::float_atomics_measure {
namespace {

const Registration registered(Variant<MeasureProblem>{
    .info = {.name = "float-atomics",
             .idea =
                 "Every sample is added to its label's f32 sum by an atomic, in whatever order they come.",
             .accuracy = Accuracy::bounded,
             .repeatability = Repeatability::none,
             .takes_f16 = true},
    .run = PlainSums<float>::run,
});

}  // namespace
}  // namespace pixelproof::float_atomics_measure
