// Finds whether weights are exactly a column times a row.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <pixelproof/filter.hpp>

namespace pixelproof {

struct RankOne {
  double column[largest_filter_side], row[largest_filter_side];
};

/// Nothing, unless the rank is exactly one.
inline std::optional<RankOne> rank_one_factors(const Weights& weights) {
  const int width = weights.window.width;
  const int area = width * weights.window.height;
  const float* values = weights.values;
  const auto pivot =
      static_cast<int>(std::find_if(values, values + area, [](float value) { return value != 0; }) - values);
  if (pivot == area) return std::nullopt;
  const float* pivot_row = values + (pivot - pivot % width);
  const auto in_pivot_column = [&](int y) -> double { return values[y * width + pivot % width]; };
  for (int index = 0; index < area; ++index) {
    // Products of two floats are exact in double.
    if (static_cast<double>(values[index]) * values[pivot] !=
        in_pivot_column(index / width) * pivot_row[index % width])
      return std::nullopt;
  }

  // Over its greatest common divisor the row is coprime integers, so both factors divide exactly. `fmod` is
  // exact.
  double common = 0;
  for (int x = 0; x < width; ++x) {
    for (double rest = std::fabs(pivot_row[x]); rest != 0;)
      common = std::exchange(rest, std::fmod(common, rest));
  }
  RankOne factors{};
  for (int x = 0; x < width; ++x) factors.row[x] = pivot_row[x] / common;
  for (int y = 0; y < weights.window.height; ++y)
    factors.column[y] = in_pivot_column(y) / factors.row[pivot % width];
  return factors;
}

}  // namespace pixelproof
