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
    return {problem.out, ~0U,   nullptr, reinterpret_cast<Tally*>(problem.stats.rows), problem.stats.capacity,
            shares,      chunks};
  }
};

/// Also gives the caller the counts.
void start_labels(const LabelProblem& problem, const RootCounts& roots, Context& context);

/// Fills the table, if one is wanted, from the finished labels.
void add_stats(const LabelProblem& problem, const RootCounts& roots, Context& context);

}  // namespace pixelproof
