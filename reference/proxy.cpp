#include "reference/proxy.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace pixelproof::reference {

std::optional<double> proxy_of(const Ball& value, Type type) {
  if (!std::isfinite(value.middle)) return value.middle;
  if (value.radius == 0) return value.middle + 0.0;  // An exact zero is +0.
  if (is_floating(type)) {
    const auto bits = [&](double end) { return std::bit_cast<std::uint64_t>(round_once(end, type, {})); };
    return bits(value.low()) == bits(value.high()) ? std::optional(value.middle) : std::nullopt;
  }
  // Every rule steps at a multiple of a half.
  return std::floor(2 * value.high()) < 2 * value.low() ? std::optional(value.middle) : std::nullopt;
}

double proxy_of(const Exact& channel, Eigen::Index y, Eigen::Index x, Type type) {
  if (channel.non_finite(y, x) != 0) return channel.non_finite(y, x);
  const Rational& value = channel.finite(y, x);
  if (is_floating(type)) return round_once(value, type, Rounding::nearest_even);
  const Rational halves = 2 * abs(value);
  mpz_class whole_halves = halves.get_num() / halves.get_den();
  // Of a value too large for any type, only the low bits can matter, to a store that wraps around.
  const mpz_class huge = mpz_class(1) << 40;
  if (whole_halves > huge) whole_halves = huge + whole_halves % huge;
  return sgn(value) * (whole_halves.get_d() / 2 + (halves.get_den() == 1 ? 0 : 0.25));
}

double round_to_integer(double value, Rounding rounding) {
  if (rounding == Rounding::nearest_even) return std::rint(value);
  return rounding == Rounding::nearest_away ? std::round(value) : std::trunc(value);
}

double round_once(double value, Type type, Rounding rounding) {
  if (std::isnan(value)) return is_floating(type) ? std::numeric_limits<double>::quiet_NaN() : 0;
  if (is_floating(type))
    return with_type_among(FloatTypes{}, type, [&]<class T>(T) -> double { return static_cast<T>(value); });
  return std::clamp(round_to_integer(value, rounding), lowest_of(type), highest_of(type));
}

Image round_once(const Proxies& values, const Shape& shape, Rounding rounding) {
  Image image(shape);
  for (std::int64_t sample = 0; sample < image.samples(); ++sample)
    image.set(sample, round_once(values[sample], shape.type, rounding));
  return image;
}

}  // namespace pixelproof::reference
