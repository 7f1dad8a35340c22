#include "reference/f32_error.hpp"

#include <cmath>

namespace pixelproof::reference {
namespace {

/// n u / (1 - n u), and what each step may lose below the normal range.
template <class Number>
std::pair<Number, Number> growth_and_underflow(int steps) {
  return {Number(steps) / Number((1 << 24) - steps), Number(steps * 0x1p-149)};
}

}  // namespace

Exact F32Error::of(const Rationals& magnitudes) const {
  const auto [growth, underflow] = growth_and_underflow<Rational>(steps);
  const Rational shift = std::fabs(offset);
  Exact bound(magnitudes.rows(), magnitudes.cols());
  bound.finite = (magnitudes / Rational(divisor) + shift) * growth + underflow;
  // Rounding adds less than 1% to a partial sum of 2^16 terms.
  const Rational safe = 0.99 * 0x1p128 - shift;
  bound.non_finite =
      magnitudes.unaryExpr([&](const Rational& total) { return total > safe ? HUGE_VAL : 0.0; });
  return bound;
}

Balls F32Error::of(Balls magnitudes) const {
  const auto [growth, underflow] = growth_and_underflow<Ball>(steps);
  const Ball slope = growth / divisor;
  const Ball least = growth * std::fabs(offset) + underflow;
  for (Ball& each : magnitudes) each = each * slope + least;
  return magnitudes;
}

}  // namespace pixelproof::reference
