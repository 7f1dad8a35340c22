// What the stats kernels add up: images of keys, where each key has a tally.
#pragma once

#include "variants/label_stats/ranks.cuh"
#include "variants/label_stats/tally.cuh"

namespace pixelproof {

struct Keyed {
  /// With the ranks, a key's tally is at its rank. Otherwise an image's first is at its share's start, or at
  /// what `starts` holds there.
  [[nodiscard]] __device__ int64_t first_tally(const Plane& plane) const {
    return starts != nullptr ? starts[shares.start(plane)] : shares.start(plane);
  }

  /// For an image whose keys are not ranked.
  [[nodiscard]] __device__ ImageTallies tallies_of(const Plane& plane) const {
    return {static_cast<Tally*>(tallies.first) + first_tally(plane), tallies.capacity - first_tally(plane),
            plane.image, plane.width};
  }

  LabelImages keys;
  StatsRows tallies;
  Shares shares{};
  const int64_t* starts = nullptr;
  LabelRanks ranks{};
};

/// One plane's tallies, of any kind.
struct KeyedTallies {
  [[nodiscard]] __device__ Tally* find(unsigned key) const {
    const int64_t row =
        keyed.ranks.is_used() ? keyed.ranks.rank(plane, key) : keyed.first_tally(plane) + key - 1;
    return row < keyed.tallies.capacity ? &keyed.tallies.tally(row) : nullptr;
  }
  [[nodiscard]] __device__ Tally of(const Part& part, Tile tile) const {
    return keyed.keys.is_volume ? Tally::in_slice(part, tile, plane)
                                : Tally::of(part, tile, plane.width, plane.image);
  }

  const Keyed& keyed;
  const Plane& plane;
};

/// When every key up to the table's count is present, or the keys are ranked, the tallies can be the table's
/// own rows. These come before and after the adding.
void clear_rows(const Keyed& keyed, Context& context);
void finish_rows(const Keyed& keyed, Context& context);

using AddKeys = void (*)(const Keyed&, Context&);

/// The whole of `label_stats`, around one way to add.
void run_stats(const LabelStatsProblem& problem, Context& context, AddKeys add);

/// The fastest way, which labeling uses too.
void add_by_block_table(const Keyed& keyed, Context& context);

}  // namespace pixelproof
