#include "variants/measure/accumulators.cuh"

namespace pixelproof {
namespace {

__global__ void clear_accumulators(const __grid_constant__ Measuring measuring) {
  follow_earlier_kernels();
  measuring.clear();
}

}  // namespace

Measuring::Measuring(const MeasureProblem& given, int sum_bytes, Context& context)
    : problem(given),
      labels_{given.labels, given.largest_label, given.flag},
      slots_(int64_t{given.largest_label} * given.in.images),
      words_each_(static_cast<int>((sizeof(Accumulator) + sum_bytes) / sizeof(int64_t))) {
  if (problem.has_labels) {
    const int64_t with_room =
        lesser(ceil_div<int64_t>(problem.table.capacity, problem.in.channels), problem.in.pixels);
    ranks_ = LabelRanks(labels_, context);
    is_ranked_ = slots_ > 2 * with_room + 256 || !ranks_.has_bit_for(problem.largest_label);
    if (is_ranked_) ranks_.find(labels_, context), slots_ = with_room;
  }
  const int64_t words = most_accumulators() * words_each_;
  memory_ = context.scratch<int64_t>(words + 1);
  launch_chained(context, chunk_grid(context, words / 4), clear_accumulators, *this);
}

}  // namespace pixelproof
