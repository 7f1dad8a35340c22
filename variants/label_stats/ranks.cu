#include <cooperative_groups.h>

#include "runtime/chained_launch.cuh"
#include "variants/common/groups.cuh"
#include "variants/label_stats/ranks.cuh"

namespace pixelproof {
namespace label_ranks {
namespace {

constexpr int group = 4;
constexpr int strip_width = warp_size * group;
constexpr int rows_per_warp = 8;

/// A label that is also to the left or above is marked there, and a block remembers those that it has marked.
__global__ void PIXELPROOF_BOUNDS(usual_threads, 4)
    mark_labels(LabelImages labels, Tiling tiling, LabelRanks ranks) {
  constexpr int remembered_bits = 9;
  __shared__ unsigned remembered[1 << remembered_bits];
  for (int i = thread_rank(); i < 1 << remembered_bits; i += usual_threads) remembered[i] = 0;
  __syncthreads();
  const Plane plane = labels.batch.plane(tiling.plane());
  tiling.for_each(plane.width, plane.height, [&](Tile tile) {
    const int64_t x = tile.x + lane_rank() * group;
    const int64_t top = tile.y + warp_rank() * rows_per_warp;
    const auto present = static_cast<int>(lesser<int64_t>(plane.width - x, group));
    Group<unsigned, group> rows[rows_per_warp];
#pragma unroll
    for (int y = 0; y < rows_per_warp; ++y) {
      if (top + y < plane.height)
        rows[y] = Group<unsigned, group>::load(plane.row<unsigned>(top + y) + x, present);
    }
#pragma unroll
    for (int y = 0; y < rows_per_warp; ++y) {
      unsigned fresh = 0;
#pragma unroll
      for (int i = 0; i < group; ++i) {
        const unsigned label = rows[y][i];
        if (label != 0 && (i == 0 || label != rows[y][i - 1]) && (y == 0 || label != rows[y - 1][i]))
          fresh |= 1U << i;
      }
#pragma unroll 1
      for (; fresh != 0; fresh &= fresh - 1) {
        const unsigned label = (fresh & 3) != 0 ? ((fresh & 1) != 0 ? rows[y][0] : rows[y][1])
                                                : ((fresh & 4) != 0 ? rows[y][2] : rows[y][3]);
        if (atomicExch(&remembered[label * 0x9e3779b1U >> (32 - remembered_bits)], label) != label &&
            labels.checked(label) != 0)
          ranks.mark(plane, label);
      }
      __syncwarp();
    }
  });
}

__global__ void count_chunks(Marks marks, int64_t words) {
  follow_earlier_kernels();
  marks.count(words);
}

__global__ void start_chunks(Marks marks, int64_t words, LabelRanks::State* state) {
  follow_earlier_kernels();
  const int64_t total = counts_to_starts(marks.starts, ceil_div(words, chunk_items));
  if (thread_rank() == 0) state->total = total;
}

/// Calls `visit(pixel, owner, label)` for this thread's labelled pixels of the whole batch.
template <class Visit>
__device__ void for_each_label(const LabelImages& labels, Visit visit) {
  const Batch& batch = labels.batch;
  for_each_chunk(batch.pixels, [&](int64_t /*chunk*/, int64_t pixel) {
    if (pixel >= batch.pixels) return;
    int image = 0;
    for (int end = batch.images; end - image > 1;) {
      const int middle = image + (end - image) / 2;
      (batch.image(middle).pixels_before <= pixel ? image : end) = middle;
    }
    const Plane plane = batch.plane(image);
    const auto own = static_cast<int>(pixel - plane.samples_before);
    const unsigned label = plane.row<unsigned>(own / plane.width)[own % plane.width];
    if (label != 0 && label <= labels.largest) visit(pixel, labels.owner_of(image), label);
  });
}

/// Sorts five bits at a time. Each distinct (image, leading bits) has an id, and a word that marks which next
/// five bits occur; counting the marks gives the next ids, in order. It is one kernel, since it seldom has
/// work.
__global__ void sort_labels(LabelImages labels, LabelRanks::State* state, int64_t* first_ids, unsigned* ids,
                            Marks level, Marks above) {
  constexpr int digit_bits = 5;
  const unsigned largest = state->beyond;
  if (largest == 0) return;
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
  if (blockIdx.x == 0 && threadIdx.x == 0) state->total = count, state->sorted = level.words;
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
  constexpr int state_words = ceil_div(sizeof(State), sizeof(uint2));
  auto* cleared = context.scratch<uint2>(state_words + words_);
  context.fill(cleared, 0, (state_words + words_) * sizeof(uint2));
  state_ = reinterpret_cast<State*>(cleared);
  marks_ = {cleared + state_words, context.scratch<int64_t>(words_ / chunk_items + 2)};
}

void LabelRanks::count_marks(Context& context) const {
  launch_chained(context, chunk_grid(context, words_), label_ranks::count_chunks, marks_, words_);
  launch_chained(context, {1, chunk_items}, label_ranks::start_chunks, marks_, words_, state_);
}

void LabelRanks::find(const LabelImages& labels, Context& context) {
  using namespace label_ranks;
  const int64_t pixels = labels.batch.pixels;
  const Tiling tiling =
      Tiling::of_pixels(labels.batch, strip_width, usual_threads / warp_size * rows_per_warp);
  launch(context, {tiling.blocks(), usual_threads}, mark_labels, labels, tiling, *this);
  count_marks(context);
  if (has_bit_for(labels.largest)) return;
  const auto new_level = [&] {
    return Marks{context.scratch<uint2>(pixels + 1), context.scratch<int64_t>(pixels / chunk_items + 2)};
  };
  first_ranks_ = context.scratch<int64_t>(labels.owners() + 1);
  const int64_t blocks =
      lesser(resident_blocks(context, sort_labels, chunk_items), ceil_div(pixels, 4 * chunk_items));
  launch_cooperative(context, {static_cast<unsigned>(blocks), chunk_items}, sort_labels, labels, state_,
                     first_ranks_, context.scratch<unsigned>(pixels), new_level(), new_level());
}

}  // namespace pixelproof
