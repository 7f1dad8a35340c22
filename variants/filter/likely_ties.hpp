// Whether ordinary pictures would put many results on a rounding boundary, where a checked sum must redo
// each.
#pragma once

#include <algorithm>
#include <cmath>

#include <pixelproof/filter.hpp>

namespace pixelproof {

/// For bytes.
inline bool ties_are_likely(const FilterProblem& problem, const Weights& weights) {
  const int width = weights.window.width;
  const int taps = width * weights.window.height;
  const auto weight = [&](int tap) {
    return problem.weight(weights, tap % width, tap / width) / problem.divisor;
  };
  const auto is_near_whole = [](double value, double within) {
    return std::fabs(value - std::rint(value)) < within;
  };
  const double offset = problem.delta + (problem.rounding == Rounding::toward_zero ? 0 : 0.5);

  // A flat area, at some level whose result is not clamped.
  double gain = 0;
  for (int tap = 0; tap < taps; ++tap) gain += weight(tap);
  for (int level = 0; level < 256; ++level) {
    const double result = level * gain + offset;
    if (result > 0.5 && result < 255.5 && is_near_whole(result, 1e-4)) return true;
  }
  // Weights such as tenths make one result in ten a tie.
  for (int parts = 1; parts <= 256; ++parts) {
    int tap = 0;
    while (tap < taps && is_near_whole(weight(tap) * parts, parts * 1e-6)) ++tap;
    if (tap == taps) return is_near_whole(offset * parts, parts * 1e-4);
  }
  return false;
}

inline bool ties_are_unlikely(const FilterProblem& problem) {
  return std::ranges::none_of(problem.host_weights(),
                              [&](const Weights& weights) { return ties_are_likely(problem, weights); });
}

}  // namespace pixelproof
