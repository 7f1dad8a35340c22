// Whether ordinary pictures would put many results on a rounding boundary, where a checked sum must redo
// each.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <pixelproof/filter.hpp>

#include "ops/sample_type.hpp"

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

/// Whether separable weights on any type seldom put a result on a rounding boundary: some have more than 12
/// bits, and flat areas at simple levels are neither ties nor truncated.
inline bool lines_seldom_tie(const FilterProblem& problem) {
  const Type out = problem.out.type;
  if (!is_floating(out) && problem.rounding == Rounding::toward_zero) return false;
  const Window window = problem.on_host->window;
  const std::span values(problem.on_host->values, problem.count_of(window));
  const auto sum_of = [](std::span<const float> line) {
    return std::accumulate(line.begin(), line.end(), 0.0);
  };
  const double gain =
      sum_of(values.first(window.width)) * sum_of(values.last(window.height)) / problem.divisor;
  for (const double level : {1, 3, 255}) {
    int exponent = 0;
    const double steps = is_floating(out)
                             ? std::ldexp(std::frexp(level * gain, &exponent), traits_of(out).digits)
                             : level * gain;
    if (std::fabs(steps - std::floor(steps) - 0.5) < 1e-6) return false;
  }
  return std::ranges::any_of(values,
                             [](float weight) { return (std::bit_cast<unsigned>(weight) & 0xfff) != 0; });
}

inline bool ties_are_unlikely(const FilterProblem& problem) {
  return std::ranges::none_of(problem.host_weights(),
                              [&](const Weights& weights) { return ties_are_likely(problem, weights); });
}

}  // namespace pixelproof
