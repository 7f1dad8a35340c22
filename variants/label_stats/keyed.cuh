// What the stats kernels add up: images of keys, where each key has a tally.
#pragma once

#include "variants/label_stats/slots.cuh"
#include "variants/label_stats/tally.cuh"

namespace pixelproof {

struct Keyed {
  /// Without slots, an image's first tally is at what `starts` holds at its share's start.
  [[nodiscard]] __device__ int64_t first_tally(const Plane& plane) const {
    return starts != nullptr ? starts[shares.start(plane)] : 0;
  }

  /// For an image whose keys have no slots.
  [[nodiscard]] __device__ ImageTallies tallies_of(const Plane& plane) const {
    return {static_cast<Tally*>(tallies.first) + first_tally(plane), tallies.capacity - first_tally(plane),
            plane.image, plane.width};
  }

  LabelImages keys;
  StatsRows tallies;
  Shares shares{};
  const int64_t* starts = nullptr;
  LabelSlots slots{};
};

/// One plane's tallies, of any kind.
struct KeyedTallies {
  [[nodiscard]] __device__ Tally* find(unsigned key) const {
    const int64_t row = keyed.slots.is_used() ? keyed.slots.find(keyed.keys, plane.image, key)
                                              : keyed.first_tally(plane) + key - 1;
    return row >= 0 && row < keyed.tallies.capacity ? &keyed.tallies.tally(row) : nullptr;
  }
  [[nodiscard]] __device__ Tally of(const Part& part, Tile tile) const {
    return keyed.keys.is_volume ? Tally::in_slice(part, tile, plane)
                                : Tally::of(part, tile, plane.width, plane.image);
  }

  const Keyed& keyed;
  const Plane& plane;
};

/// When every key up to the table's count is present, the tallies can be the table's
/// own rows. These come before and after the adding.
void clear_rows(const Keyed& keyed, Context& context);
void finish_rows(const Keyed& keyed, Context& context);

using AddKeys = void (*)(const Keyed&, Context&);

/// The whole of `label_stats`, around one way to add.
void run_stats(const LabelStatsProblem& problem, Context& context, AddKeys add);

/// The fastest way, which labeling uses too.
void add_by_block_table(const Keyed& keyed, Context& context);

}  // namespace pixelproof
