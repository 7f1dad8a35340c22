// From roots to labels. A root is its component's first pixel, so counting roots in raster order numbers
// them.
#pragma once

#include "variants/label_stats/keyed.cuh"

namespace pixelproof {

/// The roots in each chunk of a batch, and then, after `start_labels`, those before it.
struct RootCounts {
  int64_t* chunks;
  Shares shares;

  /// Each image of a tensor has `tensor_chunks`. A ragged one has at most `spare` more than its pixels over
  /// `pixels_per_chunk`.
  RootCounts(Context& context, const Batch& batch, int64_t tensor_chunks, int pixels_per_chunk, int64_t spare)
      : shares(batch.ragged != nullptr ? Shares{spare, pixels_per_chunk} : Shares{tensor_chunks, 0}) {
    chunks = context.scratch<int64_t>(shares.total(batch) + 1);
    if (batch.ragged != nullptr) clear(context, batch);
  }

  void clear(Context& context, const Batch& batch) const {
    context.fill(chunks, 0, shares.total(batch) * sizeof(int64_t));
  }
  [[nodiscard]] __device__ int64_t* of(const Plane& plane) const { return chunks + shares.start(plane); }

  /// The labels as keys, with their tallies in the table's rows.
  [[nodiscard]] __host__ __device__ Keyed keyed(const LabelProblem& problem) const {
    return {{problem.out, ~0U, nullptr}, StatsRows::of(problem), shares, chunks};
  }
};

/// Also gives the caller the counts.
void start_labels(const LabelProblem& problem, const RootCounts& roots, Context& context);

/// Fills the table, if one is wanted, from the finished labels. A volume's is left to `run_whole`.
void add_stats(const LabelProblem& problem, const RootCounts& roots, Context& context);

/// The whole of `label`, around a way to label, which gets a volume as one tall image. It may ignore
/// `min_area`, unless it `drops_small`.
void run_whole(const LabelProblem& problem, Context& context,
               void (*label_images)(const LabelProblem&, Context&), bool drops_small = false);

template <void (*label_images)(const LabelProblem&, Context&)>
void whole(const LabelProblem& problem, Context& context) {
  run_whole(problem, context, label_images);
}

/// Which neighbours touch, in a tall image.
struct Touching {
  __device__ explicit Touching(const LabelProblem& problem)
      : diagonal(problem.connectivity > 6),
        slice_rows(problem.depth > 0 ? problem.in.tallest / problem.depth : 0),
        most_steps_back(problem.connectivity / 12) {}

  [[nodiscard]] __device__ bool starts_slice(int64_t y) const {
    return slice_rows != 0 && static_cast<unsigned>(y) % slice_rows == 0;
  }

  bool diagonal;  ///< Within a slice.
  int slice_rows;
  int most_steps_back;  ///< How many of x and y may differ from a neighbour's in the slice before.
};

}  // namespace pixelproof
