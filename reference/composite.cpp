#include "reference/composite.hpp"

#include <algorithm>
#include <cmath>

#include "ops/operators/composite.hpp"
#include "reference/f32_error.hpp"
#include "reference/pixel_definition.hpp"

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

Rational one_of(Type type) { return is_floating(type) ? 1 : highest_of(type); }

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

namespace pixelproof::composite_op {
namespace {

using reference::Ball;
using reference::Balls;
using reference::Exact;
using reference::F32Error;
using reference::Rational;
using reference::Rationals;

/// A mask's images have no alpha to multiply by.
Alpha given_alpha(const Job& job) {
  return is_masked(job) ? Alpha::premultiplied : parameters_of(job.flags).alpha_in;
}

bool divides_by_alpha(const Job& job) {
  return !is_masked(job) && parameters_of(job.flags).alpha_out == Alpha::straight;
}

constexpr F32Error f32_error{.divisor = 1, .offset = 0, .steps = 12};

class CompositeDefinition final : public PixelDefinition {
 public:
  CompositeDefinition() : PixelDefinition(CompositeProblem::op) {}

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    const auto part = [&](int input) { return job.inputs[input].cropped(region); };
    return is_masked(job) ? reference::blend(part(0), part(1), part(2))
                          : reference::composite(part(0), part(1), parameters_of(job.flags));
  }

  [[nodiscard]] Balls balls(const Job& job, const Region& region) const override {
    const auto part = [&](int input) { return job.inputs[input].cropped(region); };
    return is_masked(job) ? reference::blend_balls(part(0), part(1), part(2))
                          : reference::composite_balls(part(0), part(1), parameters_of(job.flags));
  }

  /// For `f32` arithmetic from 0 to 1. A factor is at most 1 and has an absolute error, so a sum errs in
  /// proportion to its two unweighted terms. A straight colour also inherits the error of the alpha that
  /// divides it.
  [[nodiscard]] std::vector<Exact> error_bound(const Job& job, const Region& region) const override {
    const Alpha given = given_alpha(job);
    const std::vector<Rationals> top = reference::premultiplied(job.inputs[0].cropped(region), given);
    const std::vector<Rationals> bottom = reference::premultiplied(job.inputs[1].cropped(region), given);
    const Rational one = reference::one_of(job.inputs[0].type);
    std::vector<Exact> bounds;
    bounds.reserve(top.size());
    for (std::size_t channel = 0; channel < top.size(); ++channel)
      bounds.push_back(f32_error.of((top[channel] + bottom[channel]) * one));
    if (!divides_by_alpha(job)) return bounds;

    const Rationals least_alpha = exact(job, region).back().finite - bounds.back().finite;
    for (std::size_t colour = 0; colour + 1 < bounds.size(); ++colour) {
      const Rationals error = bounds[colour].finite + bounds.back().finite;
      bounds[colour].finite = error.binaryExpr(least_alpha, [&](const Rational& sum, const Rational& alpha) {
        return alpha > 0 ? Rational(sum / alpha * one) : one;
      });
    }
    return bounds;
  }

  [[nodiscard]] Balls error_bound_balls(const Job& job, const Region& region) const override {
    const double one = reference::one_of(job.inputs[0].type).get_d();
    const Balls bottom = reference::premultiplied_balls(job.inputs[1].cropped(region), given_alpha(job));
    Balls bounds = reference::premultiplied_balls(job.inputs[0].cropped(region), given_alpha(job));
    for (std::size_t sample = 0; sample < bounds.size(); ++sample)
      bounds[sample] = (bounds[sample] + bottom[sample]) / one;
    bounds = f32_error.of(std::move(bounds));
    if (!divides_by_alpha(job)) return bounds;

    const Balls values = balls(job, region);
    const std::size_t channels = job.inputs[0].channels;
    for (std::size_t last = channels - 1; last < bounds.size(); last += channels) {
      const Ball least_alpha = values[last] - bounds[last];
      for (std::size_t colour = last + 1 - channels; colour < last; ++colour)
        bounds[colour] = least_alpha.high() <= 0 ? one : (bounds[colour] + bounds[last]) / least_alpha * one;
    }
    return bounds;
  }
};

const bool defined = define(std::make_unique<CompositeDefinition>());

}  // namespace
}  // namespace pixelproof::composite_op
