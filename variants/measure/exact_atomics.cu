#include "variants/measure/limbs.cuh"

namespace pixelproof::exact_atomics_measure {
namespace {

struct AddToLimbs {
  __device__ static void add(const Measuring& measuring, const LabelledSample& sample, int64_t /*x*/,
                             int64_t /*y*/) {
    double terms[] = {sample.value, 0, 0};
    if (measuring.problem.variance) Limbs::split_square(sample.value, terms[1], terms[2]);
    if (Accumulator* own = sample.open(measuring))
      Limbs::for_each_piece<32>(terms, LimbLayout(measuring.problem),
                                [&](unsigned limb, int64_t piece) { own->sums<Limbs>().add(limb, piece); });
  }
};

void run(const MeasureProblem& problem, Context& context) {
  const Measuring measuring(problem, LimbLayout(problem).bytes(), context);
  add_each<AddToLimbs>(measuring, context);
  measuring.finish<Limbs>(context);
}

const Registration registered(Variant<MeasureProblem>{
    .info = {.name = "exact-atomics",
             .idea =
                 "Every sample is added to its label's wide integer by atomics, whose order cannot matter.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::exact_atomics_measure
