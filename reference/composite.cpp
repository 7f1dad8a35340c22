#include "reference/composite.hpp"

#include <algorithm>
#include <cmath>

namespace pixelproof::reference {
namespace {

std::vector<Exact> in_samples(const std::vector<Rationals>& channels, Type type) {
  std::vector<Exact> scaled;
  for (const Rationals& channel : channels)
    scaled.emplace_back(channel.rows(), channel.cols()).finite = channel * one_of(type);
  return scaled;
}

/// Fa and Fb.
std::pair<Rationals, Rationals> factors(CompositeMode mode, const Rationals& top_alpha,
                                        const Rationals& bottom_alpha) {
  const Rationals zero = Rationals::Zero(top_alpha.rows(), top_alpha.cols());
  const Rationals one = Rationals::Ones(top_alpha.rows(), top_alpha.cols());
  switch (mode) {
    case CompositeMode::over:
      return {one, one - top_alpha};
    case CompositeMode::in:
      return {bottom_alpha, zero};
    case CompositeMode::out:
      return {one - bottom_alpha, zero};
    case CompositeMode::atop:
      return {bottom_alpha, one - top_alpha};
    case CompositeMode::exclusive:
      return {one - bottom_alpha, one - top_alpha};
    default:
      return {one, one};
  }
}

Rational straight_colour(const Rational& colour, const Rational& alpha) {
  return alpha == 0 ? Rational(0) : std::min<Rational>(colour / alpha, 1);
}

}  // namespace

Rational one_of(Type type) { return type == Type::f32 ? 1 : highest_of(type); }

std::vector<Rationals> unit_channels(const Image& image) {
  const Rational one = one_of(image.type);
  std::vector<Rationals> channels(image.channels, Rationals(image.height, image.width));
  for (int channel = 0; channel < image.channels; ++channel) {
    for (std::int64_t y = 0; y < image.height; ++y) {
      for (std::int64_t x = 0; x < image.width; ++x) {
        const double sample = image.get(image.index(x, y, channel));
        channels[channel](y, x) =
            Rational(std::isnan(sample) ? 0 : std::clamp(sample, 0.0, one.get_d())) / one;
      }
    }
  }
  return channels;
}

std::vector<Rationals> premultiplied(const Image& image, Alpha given) {
  std::vector<Rationals> channels = unit_channels(image);
  for (int colour = 0; given == Alpha::straight && colour < image.channels - 1; ++colour)
    channels[colour] *= channels.back();
  return channels;
}

std::vector<Exact> composite(const Image& top, const Image& bottom, const CompositeParameters& parameters) {
  const std::vector<Rationals> a = premultiplied(top, parameters.alpha_in);
  const std::vector<Rationals> b = premultiplied(bottom, parameters.alpha_in);
  const auto [fa, fb] = factors(parameters.mode, a.back(), b.back());
  std::vector<Rationals> result(top.channels);
  for (int channel = 0; channel < top.channels; ++channel)
    result[channel] = (fa * a[channel] + fb * b[channel]).min(Rational(1));
  for (int colour = 0; parameters.alpha_out == Alpha::straight && colour < top.channels - 1; ++colour) {
    result[colour] = result[colour].binaryExpr(result.back(), &straight_colour);
  }
  return in_samples(result, top.type);
}

std::vector<Exact> blend(const Image& top, const Image& bottom, const Image& mask) {
  const Rationals m = unit_channels(mask).front();
  const std::vector<Rationals> below = unit_channels(bottom);
  std::vector<Rationals> result = unit_channels(top);
  for (int channel = 0; channel < top.channels; ++channel)
    result[channel] = result[channel] * m + below[channel] * (Rational(1) - m);
  return in_samples(result, top.type);
}

}  // namespace pixelproof::reference
