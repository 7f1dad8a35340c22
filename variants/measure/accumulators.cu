#include "variants/measure/accumulators.cuh"

namespace pixelproof {

Measuring::Measuring(const MeasureProblem& given, int sum_bytes, Context& context)
    : problem(given),
      labels_{given.has_labels ? given.labels : given.in, given.largest_label, given.flag},
      slots_(labels_, ceil_div<int64_t>(given.table.capacity, given.in.channels), context),
      words_each_(static_cast<int>((sizeof(Accumulator) + sum_bytes) / sizeof(int64_t))),
      memory_(context.scratch<int64_t>(most_accumulators() * words_each_)) {}

}  // namespace pixelproof
