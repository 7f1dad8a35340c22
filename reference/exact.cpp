#include "reference/exact.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace pixelproof::reference {
namespace {

Rational power_of_two(int exponent) {
  return exponent >= 0 ? Rational(Rational(1) << exponent) : Rational(Rational(1) >> -exponent);
}

double round_to_float(const Rational& value, const TypeTraits& type) {
  if (value == 0) return 0;
  const Rational magnitude = abs(value);
  int exponent = static_cast<int>(mpz_sizeinbase(magnitude.get_num_mpz_t(), 2) -
                                  mpz_sizeinbase(magnitude.get_den_mpz_t(), 2));
  if (magnitude < power_of_two(exponent)) --exponent;  // Now 2^exponent <= magnitude < 2^(exponent + 1).
  const int ulp = std::max(exponent + 1, type.min_exponent) - type.digits;
  const mpz_class steps = round_to_integer(magnitude / power_of_two(ulp), Rounding::nearest_even);
  const double rounded = std::ldexp(steps.get_d(), ulp);
  return std::copysign(rounded <= type.highest ? rounded : HUGE_VAL, sgn(value));
}

double from_non_finite(double value, Type type) {
  if (std::isnan(value)) return is_floating(type) ? std::numeric_limits<double>::quiet_NaN() : 0;
  return is_floating(type) ? value : std::clamp(value, lowest_of(type), highest_of(type));
}

}  // namespace

void Exact::set(Eigen::Index y, Eigen::Index x, double value) {
  finite(y, x) = std::isfinite(value) ? value : 0;
  non_finite(y, x) = std::isfinite(value) ? 0 : value;
}

mpz_class round_to_integer(const Rational& value, Rounding rounding) {
  const mpz_class toward_zero = value.get_num() / value.get_den();
  const int past_half = cmp(abs(value - toward_zero), Rational(1, 2));
  const bool tie_goes_away = rounding == Rounding::nearest_away || toward_zero % 2 != 0;
  const bool away = rounding != Rounding::toward_zero && (past_half > 0 || (past_half == 0 && tie_goes_away));
  return toward_zero + (away ? sgn(value) : 0);
}

double nearest_double(const Rational& value) {
  const double inner = value.get_d();  // It truncates.
  const double outer = std::nextafter(inner, value < 0 ? -HUGE_VAL : HUGE_VAL);
  const int side = cmp(abs(value - inner), abs(outer - value));
  return side < 0 || (side == 0 && std::bit_cast<std::uint64_t>(inner) % 2 == 0) ? inner : outer;
}

double round_once(const Rational& value, Type type, Rounding rounding) {
  if (is_floating(type)) return round_to_float(value, traits_of(type));
  return std::clamp(round_to_integer(value, rounding).get_d(), lowest_of(type), highest_of(type));
}

Image round_once(const std::vector<Exact>& channels, Type type, Rounding rounding) {
  Image image(
      {type, channels[0].finite.cols(), channels[0].finite.rows(), static_cast<int>(channels.size())});
  for (int channel = 0; channel < image.channels; ++channel) {
    const auto& [finite, non_finite] = channels[channel];
    for (std::int64_t x = 0; x < image.width; ++x) {
      for (std::int64_t y = 0; y < image.height; ++y) {
        image.set(image.index(x, y, channel), non_finite(y, x) != 0
                                                  ? from_non_finite(non_finite(y, x), type)
                                                  : round_once(finite(y, x), type, rounding));
      }
    }
  }
  return image;
}

}  // namespace pixelproof::reference
