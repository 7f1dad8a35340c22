// From labels to keys, and from tallies to rows.
//
// Labels with a small enough largest are their own keys, and the tallies that got pixels are then packed into
// rows. Any others are first replaced by their ranks, found five bits at a time: each distinct (image,
// leading bits) has an id and a word that marks which next five bits occur, and counting the marks gives the
// next ids, in order. That needs no sort and no hash table, and memory in proportion to the pixels.
#include "variants/label_stats/keyed.cuh"

namespace pixelproof {
namespace {

constexpr int digit_bits = 5;

__global__ void count_present(const Tally* tallies, int64_t count, int64_t* chunks) {
  for_each_chunk(count, [&](int64_t chunk, int64_t item) {
    const int present = __syncthreads_count(item < count && tallies[item].area != 0);
    if (thread_rank() == 0) chunks[chunk] = present;
  });
}

__global__ void start_present(LabelStatsProblem problem, int64_t* chunks, int64_t count) {
  const int64_t total = counts_to_starts(chunks, count);
  if (thread_rank() == 0) publish_count(problem.stats, total, problem.flag);
}

/// With no `starts`, there is just one chunk.
__global__ void pack_present(LabelStatsProblem problem, const Tally* tallies, int64_t count,
                             const int64_t* starts) {
  for_each_chunk(count, [&](int64_t chunk, int64_t item) {
    const bool present = item < count && tallies[item].area != 0;
    const BlockSum<int> sum = block_sum(present ? 1 : 0);
    const int64_t row = (starts != nullptr ? starts[chunk] : 0) + sum.before;
    if (present && row < problem.stats.capacity)
      problem.stats.rows[row] = finished(tallies[item], problem.labels);
    if (starts == nullptr && item == 0) publish_count(problem.stats, sum.total, problem.flag);
  });
}

void stats_by_label(const LabelStatsProblem& problem, Context& context, AddKeys add) {
  const Shares shares{greater(problem.largest_label, 1), 0};
  const int64_t count = shares.total(problem.labels);
  auto* tallies = context.scratch<Tally>(count);
  context.fill(tallies, 0, count * sizeof(Tally));
  add({problem.labels, problem.largest_label, problem.flag, tallies, count, shares, nullptr}, context);
  const int64_t chunks = ceil_div(count, chunk_items);
  int64_t* starts = chunks > 1 ? context.scratch<int64_t>(chunks + 1) : nullptr;
  if (chunks > 1) {
    launch(context, chunk_grid(context, count), count_present, tallies, count, starts);
    launch(context, {1, chunk_items}, start_present, problem, starts, chunks);
  }
  launch(context, chunk_grid(context, count), pack_present, problem, tallies, count, starts);
}

/// One level of ids. Those of an image's pixels are stored from 1, less the image's first id.
struct Level {
  unsigned* marks;     ///< For each id.
  unsigned* in_chunk;  ///< The marks before it in its chunk.
  int64_t* starts;     ///< The marks before each chunk.
  int64_t* ids;        ///< How many there are.
  int64_t* first_ids;  ///< Of each image.

  [[nodiscard]] __device__ int64_t marks_before(int64_t id) const {
    return starts[id / chunk_items] + in_chunk[id];
  }
};

struct Ranking {
  Keyed given;
  Batch ranks;
  Level above, level;
};

/// Finds each pixel's id from the level above, and marks its digit at `shift`, unless that is negative.
__global__ void descend(Ranking ranking, Tiling tiling, int shift, bool is_top) {
  const Plane labels = ranking.given.keys.plane(tiling.plane());
  const Plane ranks = ranking.ranks.plane(tiling.plane());
  const int64_t first_id = ranking.level.first_ids[labels.image];
  tiling.for_each_element(labels.width, labels.height, [&](int64_t x, int64_t y) {
    const unsigned label = ranking.given.checked(labels.row<unsigned>(y)[x]);
    unsigned& rank = ranks.row<unsigned>(y)[x];
    if (is_top) rank = label != 0 ? 1 : 0;
    if (label == 0) return;
    if (!is_top) {
      const int64_t above = ranking.above.first_ids[labels.image] + rank - 1;
      const unsigned earlier =
          ranking.above.marks[above] & ((1U << (label >> (shift + digit_bits) & 31)) - 1);
      rank = static_cast<unsigned>(ranking.above.marks_before(above) + __popc(earlier) - first_id + 1);
    }
    if (shift < 0) return;
    unsigned* marks = &ranking.level.marks[first_id + rank - 1];
    const unsigned bit = 1U << (label >> shift & 31);
    if ((*static_cast<volatile unsigned*>(marks) & bit) == 0) atomicOr(marks, bit);
  });
}

// One more id than there are is counted, so that an image with no labels has a first id too.
__global__ void count_marks(Level level) {
  const int64_t ids = *level.ids;
  for_each_chunk(ids + 1, [&](int64_t chunk, int64_t id) {
    const BlockSum<int> sum = block_sum(id < ids ? __popc(level.marks[id]) : 0);
    if (id <= ids) level.in_chunk[id] = sum.before;
    if (thread_rank() == 0) level.starts[chunk] = sum.total;
  });
}

__global__ void start_marks(Level level, Level below) {
  const int64_t total = counts_to_starts(level.starts, *level.ids / chunk_items + 1);
  if (thread_rank() == 0) *below.ids = total;
}

/// At the top, each image is one id.
__global__ void open_level(LabelStatsProblem problem, Level above, Level level, bool is_top, bool is_last) {
  const int images = problem.labels.images;
  const int64_t ids = is_top ? images : *level.ids;
  for_each_chunk(greater<int64_t>(ids, images), [&](int64_t /*chunk*/, int64_t item) {
    if (item < ids) level.marks[item] = 0;
    if (item < images) level.first_ids[item] = is_top ? item : above.marks_before(above.first_ids[item]);
    if (item == 0 && is_top) *level.ids = images;
    if (item == 0 && is_last) publish_count(problem.stats, ids, problem.flag);
  });
}

/// Packed `u32` images of the same sizes, in scratch memory.
Batch scratch_like(Batch batch, Context& context) {
  auto* data = reinterpret_cast<std::byte*>(context.scratch<unsigned>(batch.pixels));
  const auto packed = [&](ImageRecord image) {
    image.data = data + image.pixels_before * sizeof(unsigned);
    image.row_pitch = int64_t{image.width} * sizeof(unsigned);
    batch.alignment = 1 << std::countr_zero<std::uint64_t>(image.row_pitch | batch.alignment);
    return image;
  };
  batch.alignment = sizeof(uint4);  // That of scratch memory, until a row's length lowers it.
  batch.first = packed(batch.first);
  batch.image_pitch = batch.first.row_pitch * batch.first.height;
  if (batch.ragged == nullptr) return batch;
  std::vector<ImageRecord> records(batch.ragged_on_host, batch.ragged_on_host + batch.images);
  for (ImageRecord& record : records) record = packed(record);
  batch.ragged = context.upload<ImageRecord>(records);  // The host's records still give the right sizes.
  return batch;
}

void stats_by_rank(const LabelStatsProblem& problem, Context& context, AddKeys add) {
  const Batch& labels = problem.labels;
  const auto new_level = [&] {
    return Level{context.scratch<unsigned>(labels.pixels), context.scratch<unsigned>(labels.pixels + 1),
                 context.scratch<int64_t>(labels.pixels / chunk_items + 2), context.scratch<int64_t>(1),
                 context.scratch<int64_t>(labels.images)};
  };
  Ranking ranking{
      {labels, problem.largest_label, problem.flag}, scratch_like(labels, context), new_level(), new_level()};
  const Tiling tiling = pixel_tiles(labels);
  const LaunchShape over_ids = chunk_grid(context, labels.pixels + 1);
  const int top = (static_cast<int>(std::bit_width(problem.largest_label | 1)) - 1) / digit_bits * digit_bits;
  for (int shift = top;; shift -= digit_bits) {
    launch(context, over_ids, open_level, problem, ranking.above, ranking.level, shift == top, shift < 0);
    launch(context, tiling.thread_per_element(), descend, ranking, tiling, shift, shift == top);
    if (shift < 0) break;
    launch(context, over_ids, count_marks, ranking.level);
    launch(context, {1, chunk_items}, start_marks, ranking.level, ranking.above);
    std::swap(ranking.above, ranking.level);
  }
  tally_in_rows(context, problem.stats, labels, [&] {
    add({ranking.ranks,
         ~0U,
         nullptr,
         reinterpret_cast<Tally*>(problem.stats.rows),
         problem.stats.capacity,
         {1, 0},
         ranking.level.first_ids},
        context);
  });
}

}  // namespace

void run_stats(const LabelStatsProblem& problem, Context& context, AddKeys add) {
  // Either way, scratch stays within about 32 bytes a pixel.
  const bool tallies_fit =
      int64_t{problem.largest_label} * problem.labels.images <= problem.labels.pixels / 2 + 1;
  (tallies_fit ? stats_by_label : stats_by_rank)(problem, context, add);
}

}  // namespace pixelproof
