#include "variants/common/flawed.cuh"
#include "variants/measure/accumulators.cuh"

namespace pixelproof::double_atomics_measure {
namespace {

const Registration registered(Variant<MeasureProblem>{
    .info = flaw("double-atomics", "It takes doubles for exact, but they too round, and in any order.", "all",
                 "wrong-stats"),
    .run = PlainSums<double>::run,
});

}  // namespace
}  // namespace pixelproof::double_atomics_measure
