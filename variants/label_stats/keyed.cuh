// What the stats kernels add up: images of keys, where each key has a tally.
#pragma once

#include "variants/label_stats/tally.cuh"

namespace pixelproof {

/// Where each image's items start in an array that several images share.
struct Shares {
  int64_t per_image;    ///< For a tensor, exactly; for a ragged batch, what rounding up can add.
  int pixels_per_item;  ///< For a ragged batch; 0 for a tensor.

  [[nodiscard]] __host__ __device__ int64_t start(int64_t pixels_before, int image) const {
    return image * per_image + (pixels_per_item != 0 ? pixels_before / pixels_per_item : 0);
  }
  [[nodiscard]] __device__ int64_t start(const Plane& plane) const {
    return start(plane.samples_before, plane.image);
  }
  [[nodiscard]] __host__ __device__ int64_t total(const Batch& batch) const {
    return start(batch.pixels, batch.images);
  }
};

struct Keyed {
  Batch keys;
  unsigned largest;  ///< A larger key sets the flag, and counts as background.
  std::uint32_t* flag;
  Tally* tallies;
  int64_t room;
  /// An image's first tally is at its share's start, or at what `starts` holds there.
  Shares shares;
  const int64_t* starts;

  [[nodiscard]] __device__ ImageTallies tallies_of(const Plane& plane) const {
    const int64_t start = starts != nullptr ? starts[shares.start(plane)] : shares.start(plane);
    return {tallies + start, room - start, plane.image, plane.width};
  }

  [[nodiscard]] __device__ unsigned checked(unsigned key) const {
    if (key <= largest) return key;
    raise_flag(flag, flag_bad_label);
    return 0;
  }
};

using AddKeys = void (*)(const Keyed&, Context&);

/// The whole of `label_stats`, around one way to add.
void run_stats(const LabelStatsProblem& problem, Context& context, AddKeys add);

/// The fastest way, which labeling uses too.
void add_by_block_table(const Keyed& keyed, Context& context);

}  // namespace pixelproof
