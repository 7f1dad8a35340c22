#pragma once

#include <pixelproof/measure.hpp>

#include "ops/case.hpp"
#include "reference/exact.hpp"

namespace pixelproof::reference {

/// Of one channel's samples under one label. The sums leave out those that are not finite.
struct Moments {
  /// Rounded once.
  [[nodiscard]] Measurement row() const;
  [[nodiscard]] Rational variance() const { return (squares - sum * sum / count) / count; }

  std::uint32_t label;
  int channel, count = 0, nans = 0;
  double least = HUGE_VAL, greatest = -HUGE_VAL;
  double magnitudes = 0;  ///< Their sum, nearly.
  Rational sum{}, squares{};
};

/// In the order of the table's rows.
std::vector<Moments> moments_of(const Job& job);

}  // namespace pixelproof::reference
