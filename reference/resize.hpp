#pragma once

#include <pixelproof/resize.hpp>

#include "reference/ball.hpp"
#include "reference/exact.hpp"

namespace pixelproof::reference {

/// An output's weights along one axis, as whole numbers. Taps that clamp to one sample are joined by sign, so
/// that an infinity still meets both.
struct Taps {
  std::vector<std::pair<std::int64_t, mpz_class>> weights;  ///< By input. None is 0.
  mpz_class total;
};

struct ResizedAxis {
  Resampling how;
  std::int64_t inputs, outputs;

  [[nodiscard]] Rational centre(std::int64_t output) const;
  [[nodiscard]] Taps taps(std::int64_t output) const { return taps_around(output, centre(output)); }
  [[nodiscard]] Taps taps_around(std::int64_t output, const Rational& centre) const;
};

}  // namespace pixelproof::reference
