#include <cooperative_groups.h>

#include "runtime/chained_launch.cuh"
#include "variants/label_stats/ranks.cuh"

namespace pixelproof {
namespace label_ranks {
namespace {

__device__ int image_holding(const Batch& batch, int64_t pixel) {
  int image = 0;
  for (int end = batch.images; end - image > 1;) {
    const int middle = image + (end - image) / 2;
    (batch.image(middle).pixels_before <= pixel ? image : end) = middle;
  }
  return image;
}

/// Each block takes a range of the batch's pixels. A label that is also to the left is marked there, and the
/// block remembers those that it has marked.
__device__ void mark_labels(const LabelImages& labels, const LabelRanks& ranks) {
  constexpr int remembered_bits = 9;
  constexpr int in_flight = 8;
  __shared__ unsigned remembered[1 << remembered_bits];
  const Batch& batch = labels.batch;
  const int64_t each = ceil_div<int64_t>(batch.pixels, gridDim.x * chunk_items) * chunk_items;
  const int64_t last = lesser((blockIdx.x + 1) * each, batch.pixels);
  int64_t pixel = blockIdx.x * each;
  for (int image = image_holding(batch, pixel); pixel < last; ++image) {
    __syncthreads();
    for (int i = thread_rank(); i < 1 << remembered_bits; i += chunk_items) remembered[i] = 0;
    __syncthreads();
    const Plane plane = batch.plane(image);
    const unsigned width = plane.width;
    const auto end =
        static_cast<unsigned>(lesser<int64_t>(last - plane.samples_before, width * plane.height));
    for (auto first = static_cast<unsigned>(pixel - plane.samples_before); first < end;
         first += in_flight * chunk_items) {
      unsigned loaded[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const unsigned own = first + i * chunk_items + threadIdx.x;
        loaded[i] = own < end ? plane.row<unsigned>(own / width)[own % width] : 0;
      }
#pragma unroll
      for (const unsigned label : loaded) {
        const bool is_fresh = __shfl_up_sync(all_lanes, label, 1) != label || lane_rank() == 0;
        if (is_fresh && labels.checked(label) != 0 &&
            atomicExch(&remembered[label * 0x9e3779b1U >> (32 - remembered_bits)], label) != label)
          ranks.mark(plane, label);
      }
    }
    pixel = plane.samples_before + end;
  }
}

/// Calls `visit(pixel, owner, label)` for this thread's labelled pixels of the whole batch.
template <class Visit>
__device__ void for_each_label(const LabelImages& labels, Visit visit) {
  const Batch& batch = labels.batch;
  for_each_chunk(batch.pixels, [&](int64_t /*chunk*/, int64_t pixel) {
    if (pixel >= batch.pixels) return;
    const int image = image_holding(batch, pixel);
    const Plane plane = batch.plane(image);
    const auto own = static_cast<int>(pixel - plane.samples_before);
    const unsigned label = plane.row<unsigned>(own / plane.width)[own % plane.width];
    if (label != 0 && label <= labels.largest) visit(pixel, labels.owner_of(image), label);
  });
}

struct Sorting {
  LabelRanks::State* state;
  int64_t* first_ids;
  unsigned* ids;
  Marks level, above;
};

/// Sorts five bits at a time. Each distinct (image, leading bits) has an id, and a word that marks which next
/// five bits occur; counting the marks gives the next ids, in order.
__device__ void sort_labels(const LabelImages& labels, unsigned largest, Sorting sorting) {
  int64_t* first_ids = sorting.first_ids;
  unsigned* ids = sorting.ids;
  Marks level = sorting.level;
  Marks above = sorting.above;
  constexpr int digit_bits = 5;
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int top = (31 - __clz(static_cast<int>(largest))) / digit_bits * digit_bits;
  int64_t count = labels.owners();
  for (int shift = top;; shift -= digit_bits) {
    // One more id than there are is counted, so that the last image has an end.
    for_each_chunk(greater<int64_t>(count, labels.owners()) + 1, [&](int64_t /*chunk*/, int64_t item) {
      if (item <= count) level.words[item] = {};
      if (item <= labels.owners()) first_ids[item] = shift == top ? item : above.before(first_ids[item], 0);
    });
    grid.sync();
    for_each_label(labels, [&](int64_t pixel, int owner, unsigned label) {
      ids[pixel] = shift == top ? owner : above.before(ids[pixel], label >> (shift + digit_bits) & 31);
      unsigned* marks = &level.words[ids[pixel]].x;
      const unsigned bits = shift < 0 ? label : 1U << (label >> shift & 31);
      if ((*static_cast<volatile unsigned*>(marks) & bits) == 0) atomicOr(marks, bits);
    });
    if (shift < 0) break;
    grid.sync();
    level.count(count + 1);
    grid.sync();
    if (blockIdx.x == 0) counts_to_starts(level.starts, count / chunk_items + 1);
    grid.sync();
    count = level.starts[count / chunk_items + 1];
    std::swap(level, above);
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) sorting.state->total = count, sorting.state->sorted = level.words;
}

/// It is one kernel, since it seldom has work.
__global__ void PIXELPROOF_BOUNDS(chunk_items, 4)
    rank_labels(const unsigned* is_wanted, const __grid_constant__ LabelImages labels,
                const __grid_constant__ LabelRanks ranks, Sorting sorting, SlotMemory slots,
                int64_t most_slots) {
  follow_earlier_kernels();
  if (*is_wanted == 0) return;
  if (const unsigned beyond = ranks.mark_and_count(labels)) sort_labels(labels, beyond, sorting);
  cooperative_groups::this_grid().sync();
  slots.clear(lesser(ranks.total(), most_slots));
}

}  // namespace
}  // namespace label_ranks

LabelRanks::LabelRanks(const LabelImages& labels, Context& context) : is_volume_(labels.is_volume) {
  // Beyond the pixels, there are bits for labels that are coded as colours, if that is not out of proportion.
  const Batch& batch = labels.batch;
  const int64_t pixels = batch.pixels / labels.owners();
  const int64_t roomy = lesser<int64_t>((1 << 24) / labels.owners(), 32 * pixels) / 32 + 2;
  const int64_t enough = labels.largest / 32 + 1;
  shares_ = batch.ragged == nullptr ? Shares{lesser(greater(pixels / 32 + 2, roomy), enough), 0}
                                    : Shares{lesser(roomy, enough), roomy < enough ? 32 : 0};
  words_ = shares_.start(batch.pixels, labels.owners());
  state_ = context.scratch<State>(1);
  marks_ = {context.scratch<uint2>(words_), context.scratch<int64_t>(words_ / chunk_items + 2)};
  if (!has_bit_for(labels.largest)) first_ranks_ = context.scratch<int64_t>(labels.owners() + 1);
}

__device__ unsigned LabelRanks::mark_and_count(const LabelImages& labels) const {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for_each_chunk(words_, [&](int64_t /*chunk*/, int64_t word) {
    if (word < words_) marks_.words[word] = {};
    if (word == 0) *state_ = {};
  });
  grid.sync();
  label_ranks::mark_labels(labels, *this);
  grid.sync();
  if (state_->beyond != 0) return state_->beyond;
  marks_.count(words_);
  grid.sync();
  if (blockIdx.x != 0) return 0;
  const int64_t total = counts_to_starts(marks_.starts, ceil_div(words_, chunk_items));
  if (thread_rank() == 0) state_->total = total;
  return 0;
}

void LabelRanks::find_if(const unsigned* is_wanted, const LabelImages& labels, SlotMemory slots,
                         int64_t most_slots, Context& context) const {
  using namespace label_ranks;
  const int64_t pixels = labels.batch.pixels;
  const auto new_level = [&] {
    return Marks{context.scratch<uint2>(pixels + 1), context.scratch<int64_t>(pixels / chunk_items + 2)};
  };
  const Sorting sorting =
      has_bit_for(labels.largest)
          ? Sorting{}
          : Sorting{state_, first_ranks_, context.scratch<unsigned>(pixels), new_level(), new_level()};
  const int64_t blocks =
      lesser(resident_blocks(context, rank_labels, chunk_items), ceil_div(pixels, 8 * chunk_items));
  launch_cooperative(context, {static_cast<unsigned>(blocks), chunk_items}, rank_labels, is_wanted, labels,
                     *this, sorting, slots, most_slots);
}

}  // namespace pixelproof
