// From labels to keys, and from tallies to rows.
//
// Labels with a small enough largest are their own keys, and the tallies that got pixels are then packed into
// rows. Any others go by their ranks.
#include "runtime/chained_launch.cuh"
#include "variants/label_stats/keyed.cuh"

namespace pixelproof {
namespace {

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
  add({{problem.labels, problem.largest_label, problem.flag}, {tallies, count}, shares}, context);
  const int64_t chunks = ceil_div(count, chunk_items);
  int64_t* starts = chunks > 1 ? context.scratch<int64_t>(chunks + 1) : nullptr;
  if (chunks > 1) {
    launch(context, chunk_grid(context, count), count_present, tallies, count, starts);
    launch(context, {1, chunk_items}, start_present, problem, starts, chunks);
  }
  launch(context, chunk_grid(context, count), pack_present, problem, tallies, count, starts);
}

/// Ranks also give the table's count.
__global__ void clear_tallies(const __grid_constant__ Keyed keyed) {
  follow_earlier_kernels();
  const StatsRows& table = keyed.tallies;
  const int64_t count = keyed.ranks.is_used() ? keyed.ranks.total() : *table.count;
  if (keyed.ranks.is_used() && blockIdx.x == 0 && thread_rank() == 0)
    publish_count(table, count, keyed.keys.flag);
  const int64_t words = lesser(count, table.capacity) * (table.row_bytes() / sizeof(int64_t));
  for_each_chunk(words, [&](int64_t /*chunk*/, int64_t word) {
    if (word < words) static_cast<int64_t*>(table.first)[word] = 0;
  });
}

/// A warp's rows pass through shared memory both ways, so that its accesses are side by side.
template <class Row>
__global__ void finish_tallies(StatsRows table, Batch labels) {
  constexpr int row_words = sizeof(Row) / sizeof(int64_t);
  __shared__ int64_t staged[chunk_items][row_words | 1];
  follow_earlier_kernels();
  const int64_t rows = lesser(*table.count, table.capacity);
  for_each_chunk(rows, [&](int64_t /*chunk*/, int64_t row) {
    int64_t* words = static_cast<int64_t*>(table.first) + (row - lane_rank()) * row_words;
    const auto move = [&](auto each) {
      __syncwarp();
#pragma unroll
      for (int word = lane_rank(), turn = 0; turn < row_words; word += warp_size, ++turn) {
        if (row - lane_rank() + word / row_words < rows)
          each(staged[warp_rank() * warp_size + word / row_words][word % row_words], words[word]);
      }
      __syncwarp();
    };
    move([](int64_t& near, int64_t far) { near = far; });
    if (row < rows) {
      Tally tally;
      memcpy(&tally, staged[thread_rank()], sizeof tally);
      Row done;
      if constexpr (std::is_same_v<Row, VolumeStats>) {
        done = finished_volume(tally, labels);
      } else {
        done = finished(tally, labels);
      }
      memcpy(staged[thread_rank()], &done, sizeof done);
    }
    move([](int64_t near, int64_t& far) { far = near; });
  });
}

int64_t most_rows(const Keyed& keyed) { return lesser(keyed.tallies.capacity, keyed.keys.batch.pixels); }

}  // namespace

void clear_rows(const Keyed& keyed, Context& context) {
  launch_chained(context, chunk_grid(context, 2 * most_rows(keyed)), clear_tallies, keyed);
}

void finish_rows(const Keyed& keyed, Context& context) {
  launch_chained(context, chunk_grid(context, most_rows(keyed)),
                 keyed.tallies.of_volume ? finish_tallies<VolumeStats> : finish_tallies<ComponentStats>,
                 keyed.tallies, keyed.keys.batch);
}

void run_stats(const LabelStatsProblem& problem, Context& context, AddKeys add) {
  const StatsRows table = StatsRows::of(problem);
  // A tally for each label saves a pass, if there are not many more of those than the caller has rows.
  const int64_t most_tallies = lesser(problem.labels.pixels / 2 + 1, 4 * table.capacity + 1024);
  if (!table.of_volume && int64_t{problem.largest_label} * problem.labels.images <= most_tallies)
    return stats_by_label(problem, context, add);
  Keyed keyed{{problem.labels, problem.largest_label, problem.flag, table.of_volume}, table};
  keyed.ranks = LabelRanks(keyed.keys, context);
  keyed.ranks.find(keyed.keys, context);
  clear_rows(keyed, context);
  add(keyed, context);
  finish_rows(keyed, context);
}

}  // namespace pixelproof
