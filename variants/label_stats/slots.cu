#include "variants/label_stats/packing.cuh"
#include "variants/label_stats/slots.cuh"

namespace pixelproof {
namespace label_slots {
namespace {

constexpr int threads = 1024;

__global__ void __launch_bounds__(threads)
    start_slots(const __grid_constant__ LabelSlots slots, const __grid_constant__ LabelImages labels,
                SlotMemory direct) {
  let_next_kernel_start();
  slots.choose_and_clear(labels, direct);
}

/// Each thread looks at a few pixels in a row, at places that multiples of irrationals spread evenly.
__device__ unsigned largest_in_sample(const LabelImages& labels) {
  constexpr int pixels_each = 4;
  __shared__ unsigned of_warps[threads / warp_size];
  const auto place = [](unsigned fraction, int count) {
    return static_cast<int>(__umulhi(fraction * (threadIdx.x + 1), count));
  };
  unsigned largest = 0;
  if (thread_rank() * 64 < labels.batch.pixels) {
    const Plane plane = labels.batch.plane(place(0xd1b54a33, labels.batch.images));
    const unsigned* row = plane.row<unsigned>(place(0xabc98389, plane.height));
    const int64_t x = place(0x8cb92ba7, plane.width);
#pragma unroll
    for (int i = 0; i < pixels_each; ++i) {
      const unsigned label = row[lesser<int64_t>(x + i, plane.width - 1)];
      largest = greater(largest, label <= labels.largest ? label : 0);
    }
  }
  largest = greatest_among(all_lanes, largest);
  if (lane_rank() == 0) of_warps[warp_rank()] = largest;
  __syncthreads();
  return greatest_among(all_lanes, of_warps[lane_rank()]);
}

}  // namespace
}  // namespace label_slots

LabelSlots::LabelSlots(const LabelImages& labels, int64_t capacity, Context& context)
    : owners_(labels.owners()),
      most_ranked_(lesser(capacity, labels.batch.pixels)),
      packing_blocks_(most_packing_blocks(context)),
      block_counts_(context.scratch<int64_t>(packing_blocks_)),
      state_(context.scratch<State>(1)) {
  // Empty slots cost time too, so there are not many more than the table has rows.
  const int64_t pixels = labels.batch.pixels;
  const int64_t spare = pixels / 512 + 256;
  const auto affordable = greater<int64_t>(lesser(2 * most_ranked_ + 4 * spare, pixels / 4) / owners_, 1);
  is_guessed_ = labels.largest > affordable;
  stride_ = static_cast<unsigned>(lesser<int64_t>(greater(labels.largest, 1U), affordable));
  spare_ = static_cast<unsigned>(spare / owners_ + 4);
  most_direct_ = int64_t{owners_} * stride_;
  if (is_guessed_) ranks_ = LabelRanks(labels, context);
}

__device__ unsigned LabelSlots::guess_stride(const LabelImages& labels) const {
  const unsigned seen = label_slots::largest_in_sample(labels);
  return seen > stride_ ? 0 : lesser(seen + seen / 4 + spare_, stride_);
}

/// Every block looks at the same sample, which spares a kernel.
__device__ void LabelSlots::choose_and_clear(const LabelImages& labels, SlotMemory direct) const {
  const unsigned stride = is_guessed_ ? guess_stride(labels) : stride_;
  direct.clear(int64_t{owners_} * stride);
  if (blockIdx.x != 0) return;
  for (int block = thread_rank(); block < packing_blocks_; block += label_slots::threads)
    block_counts_[block] = 0;
  if (thread_rank() == 0) *state_ = {stride, stride == 0 ? 1U : 0U};
}

void LabelSlots::start(const LabelImages& labels, SlotMemory direct, Context& context) const {
  using namespace label_slots;
  // It is not chained, so the images are ready once it starts.
  const auto blocks = lesser<int64_t>(ceil_div<int64_t>(most_direct_ * direct.words_each, 4 * threads),
                                      context.multiprocessors());
  launch(context, {static_cast<unsigned>(blocks), threads}, start_slots, *this, labels, direct);
}

}  // namespace pixelproof
