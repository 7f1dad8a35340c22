// The parts of an output that kernels compute by code of their own: sides, channels and tails.
#pragma once

#include "proptests/diagnose/scene.hpp"

namespace pixelproof {

struct Part {
  std::string inside, outside;  ///< Such as "in channel 2", and "in the other channels".
  std::function<bool(std::int64_t x, std::int64_t y, int channel)> holds;
  double bits;       ///< What it takes to single it out.
  double share = 0;  ///< Of the scope, once `part_around` has counted it.
};

Region box_around(const Shape& shape, const SampleList& samples);

/// The tightest part around all the samples, unless chance would put them there too.
std::optional<Part> part_around(const Scene& scene, const Scope& scope, const SampleList& samples);

/// The scope without its last channel, and without its interior, where it has more than those.
std::vector<Part> all_but_one_part(const Scene& scene, const Scope& scope);

/// The samples of a scope inside a part, and those outside it.
std::pair<Scope, Scope> divided(const Shape& shape, const Scope& scope, const Part& part);

}  // namespace pixelproof
