#pragma once

#include <pixelproof/border.hpp>

#include "variants/common/border.cuh"
#include "variants/common/tiling.cuh"

namespace pixelproof {

/// The plane that a block works on, with its image's pads.
struct PlacedPlane {
  Plane in, out;
  Pads pads;
  /// False for bad pads in a device array. The flag is then set, and the block must leave the plane alone.
  bool valid;

  __device__ PlacedPlane(const BorderProblem& problem, const Tiling& tiling)
      : PlacedPlane(problem, problem.in.plane(tiling.plane()), problem.out.plane(tiling.plane())) {}

  __device__ PlacedPlane(const BorderProblem& problem, const Plane& from, const Plane& to)
      : in(from),
        out(to),
        pads(problem.pads.of(in.image)),
        valid(pads.top >= 0 && pads.left >= 0 && pads.left <= out.width - in.width &&
              pads.top <= out.height - in.height) {
    if (!valid && thread_rank() == 0) raise_flag(problem.flag, flag_bad_parameter);
  }

  [[nodiscard]] __device__ int source_row(const BorderRule& border, int64_t y) const {
    return border_index(y - pads.top, in.height, border.mode);
  }
  [[nodiscard]] __device__ int64_t source_sample(int64_t sample) const {
    return sample - int64_t{pads.left} * in.channels;
  }
};

}  // namespace pixelproof
