// Stats in the simplest way, with each step open to a mistake.
#pragma once

#include "variants/label_stats/tally.cuh"

namespace pixelproof {

struct PlainStats {
  struct Sums {
    Tally tally;
    float x, y;
  };

  static void clear(Context& context, Sums* sums, std::size_t count) {
    context.fill(sums, 0, count * sizeof(Sums));
  }
  __device__ static void add(Sums& /*sums*/, float /*x*/, float /*y*/) {}
  __device__ static void finish(ComponentStats& /*row*/, const Sums& /*sums*/, int /*width*/) {}
};

template <class Steps>
__global__ void add_plainly(Plane labels, Tiling tiling, PlainStats::Sums* sums) {
  tiling.for_each_element(labels.width, labels.height, [&](int64_t x, int64_t y) {
    const unsigned label = labels.row<unsigned>(y)[x];
    if (label == 0) return;
    sums[label].tally.add(Tally::of(Part::run(0, 0, 1), {x, y}, labels.width, 0));
    Steps::add(sums[label], static_cast<float>(x), static_cast<float>(y));
  });
}

template <class Steps>
__global__ void list_plainly(LabelStatsProblem problem, const PlainStats::Sums* sums) {
  const int width = problem.labels.widest;
  int64_t count = 0;
  for (unsigned label = 1; label <= problem.largest_label && count < problem.stats.capacity; ++label) {
    if (sums[label].tally.area == 0) continue;
    ComponentStats& row = problem.stats.rows[count++] = row_of(sums[label].tally, 0, label, width);
    Steps::finish(row, sums[label], width);
  }
  *problem.stats.count = count;
}

template <class Steps>
void run_plain_stats(const LabelStatsProblem& problem, Context& context) {
  const std::size_t count = problem.largest_label + std::size_t{1};
  auto* sums = context.scratch<PlainStats::Sums>(count);
  Steps::clear(context, sums, count);
  const Tiling tiling = pixel_tiles(problem.labels);
  launch(context, tiling.thread_per_element(), add_plainly<Steps>, problem.labels.host_plane(0), tiling,
         sums);
  launch(context, {1, 1}, list_plainly<Steps>, problem, sums);
}

inline bool takes_plain_stats(const LabelStatsProblem& problem) {
  return problem.labels.images == 1 && problem.largest_label <= greater<int64_t>(problem.labels.pixels, 4096);
}

}  // namespace pixelproof
