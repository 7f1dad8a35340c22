#pragma once

#include "reference/ball.hpp"
#include "reference/exact.hpp"

namespace pixelproof::reference {

/// The error of sum / divisor + offset in `f32`, when no term meets more than `steps` roundings.
struct F32Error {
  int divisor;
  float offset;
  int steps;

  /// From the sums of the terms' magnitudes. `non_finite` marks where a partial sum could overflow.
  [[nodiscard]] Exact of(const Rationals& magnitudes) const;
  [[nodiscard]] Balls of(Balls magnitudes) const;
};

}  // namespace pixelproof::reference
