#include "variants/common/flawed.cuh"
#include "variants/measure/accumulators.cuh"

namespace pixelproof::max_from_zero_measure {
namespace {

struct FromZero : PlainSums<double> {
  __device__ static void sums(Measurement& row, Accumulator& own, const MeasureProblem& problem) {
    PlainSums::sums(row, own, problem);
    row.max = fmax(row.max, 0.0);
  }
};

void run(const MeasureProblem& problem, Context& context) {
  const Measuring measuring(problem, sizeof(FromZero), context);
  add_each<FromZero>(measuring, context);
  measuring.finish<FromZero>(context);
}

const Registration registered(Variant<MeasureProblem>{
    .info = flaw("max-from-zero", "Its maximum starts at 0, which negative samples never pass.",
                 "s16 and s32, with no variance", "wrong-stats"),
    .accepts =
        [](const MeasureProblem& problem) {
          return (problem.in.type == Type::s16 || problem.in.type == Type::s32) && !problem.variance;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::max_from_zero_measure
