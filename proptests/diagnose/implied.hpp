// Recovers what a linear kernel computed, from its output alone. That explains faults which nobody listed.
#pragma once

#include "proptests/diagnose/linear.hpp"
#include "proptests/diagnose/scene.hpp"

namespace pixelproof {

struct Recovered {
  std::optional<Implied> implied;  ///< Nothing, when no weighted sum comes within rounding of the output.
  std::vector<Theory> theories;    ///< The fit, and simple numbers near it.
};

/// Of an operator that is not linear, there is only a scale and an offset to fit.
///
/// Adds the theories' suspects to the scene. It fits no more than `most_weights`; of a larger window, it fits
/// only the scale and the offset. With a `hint`, it fits those two after other faults as well, and first the
/// hint's.
Recovered recover(Scene& scene, const Scope& scope, const std::optional<Linear>& asked, int most_weights,
                  const std::optional<Theory>& hint);

}  // namespace pixelproof
