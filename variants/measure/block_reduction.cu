#include "variants/measure/accumulators.cuh"

namespace pixelproof::block_reduction_measure {
namespace {

using Sums = PlainSums<float>;
constexpr int rows_per_thread = 16;

/// The block's table has one place for each label; a label that finds another there goes to global memory.
__global__ void add_blocks(const __grid_constant__ Measuring measuring, Tiling tiling) {
  struct Entry {
    unsigned label;
    Extremes extremes;
    Sums sums;
  };
  __shared__ Entry table[usual_threads];
  if (measuring.is_idle()) return;
  const ChannelOfImage own(measuring.problem.in, tiling);
  const bool variance = measuring.problem.variance;
  const int step = usual_threads / tiling.width();
  tiling.for_each(own.record.width, own.record.height, [&](Tile tile) {
    table[thread_rank()] = {};
    __syncthreads();
    const int64_t x = tile.x + tiling.own_x();
    for (int64_t y = tile.y + tiling.own_y();
         x < own.record.width && y < lesser<int64_t>(tile.y + tiling.height(), own.record.height);
         y += step) {
      const LabelledSample sample(measuring, own.image, own.channel, x, y);
      if (sample.label == 0) continue;
      Entry& entry = table[sample.label * 0x9e3779b1U >> 24];
      if (const unsigned owner = atomicCAS(&entry.label, 0U, sample.label);
          owner != 0 && owner != sample.label) {
        Sums::add(measuring, sample, x, y);
        continue;
      }
      entry.extremes.add_atomically(Extremes::of(sample.order));
      entry.sums.add_atomically(Sums::of(sample.value), variance);
    }
    __syncthreads();
    const Entry& entry = table[thread_rank()];
    if (entry.label == 0) return;
    if (Accumulator* total = measuring.open(own.image, entry.label, own.channel, entry.extremes))
      total->sums<Sums>().add_atomically(entry.sums, variance);
  });
}

void run(const MeasureProblem& problem, Context& context) {
  const Measuring measuring(problem, sizeof(Sums), context);
  const int width = fitting_width(problem.in.widest, 2 * warp_size);
  const Tiling tiling = channel_tiles(problem.in, width, usual_threads / width * rows_per_thread);
  measuring.add_up(context, [&](const Measuring& pass) {
    launch(context, {tiling.blocks(), usual_threads}, add_blocks, pass, tiling);
  });
  measuring.finish<Sums>(context);
}

const Registration registered(Variant<MeasureProblem>{
    .info =
        {.name = "block-reduction",
         .idea =
             "A block adds up in f32 in shared memory first; the totals of blocks still meet in any order.",
         .accuracy = Accuracy::bounded,
         .repeatability = Repeatability::none,
         .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::block_reduction_measure
