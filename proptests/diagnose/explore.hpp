// A best-first search among the combinations of suspects, on a few pixels.
#pragma once

#include "proptests/diagnose/panel.hpp"

namespace pixelproof {

struct Scored {
  Theory theory;
  double cost;  ///< Of putting the probes right, in bits.
  double rank;  ///< That, and the theory's own bits.
};

/// The best theories, with those that reproduce the probes first. `starts` are tried, and may be built on.
std::vector<Scored> explore(Scene& scene, Panel& probes, const std::vector<Theory>& starts);

}  // namespace pixelproof
