#include "reference/resize.hpp"

#include <map>

#include "ops/operators/resize.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof::reference {
namespace {

std::int64_t floor_of(const Rational& value) {
  mpz_class whole;
  mpz_fdiv_q(whole.get_mpz_t(), value.get_num_mpz_t(), value.get_den_mpz_t());
  return whole.get_si();
}

Rational cubic_weight(const Rational& t, const Rational& a) {
  if (t < 1) return (a + 2) * t * t * t - (a + 3) * t * t + 1;
  return t < 2 ? Rational(a * (t * t * t - 5 * t * t + 8 * t - 4)) : Rational(0);
}

}  // namespace

Rational ResizedAxis::centre(std::int64_t output) const {
  const Rational half(1, 2);
  if (how.mapping == Mapping::half_pixel) return (output + half) * inputs / outputs - half;
  if (how.mapping == Mapping::corner) return Rational(output) * inputs / outputs;
  return outputs == 1 ? Rational(0) : Rational(Rational(output) * (inputs - 1) / (outputs - 1));
}

Taps ResizedAxis::taps_around(std::int64_t output, const Rational& centre) const {
  const Rational scale = Rational(inputs) / outputs;
  std::map<std::pair<std::int64_t, int>, Rational> joined;
  const auto add = [&](std::int64_t input, const Rational& weight) {
    const std::int64_t inside = std::clamp<std::int64_t>(input, 0, inputs - 1);
    if (weight != 0 && (inside == input || how.edge == Edge::clamp || how.filter == ResizeFilter::nearest))
      joined[{inside, sgn(weight)}] += weight;
  };
  if (how.filter == ResizeFilter::nearest) {
    add(floor_of(centre + Rational(how.mapping == Mapping::corner ? 0 : 0.5)), 1);
  } else if (how.filter == ResizeFilter::area) {
    const Rational from = output * scale;
    const Rational to = from + scale;
    for (std::int64_t input = floor_of(from); input < to; ++input)
      add(input, std::min<Rational>(input + 1, to) - std::max<Rational>(input, from));
  } else {
    const Rational radius = how.antialias ? std::max<Rational>(scale, 1) : Rational(1);
    const Rational reach = radius * (how.filter == ResizeFilter::cubic ? 2 : 1);
    for (std::int64_t input = floor_of(centre - reach) + 1; input < centre + reach; ++input) {
      const Rational t = abs(input - centre) / radius;
      add(input, how.filter == ResizeFilter::cubic ? cubic_weight(t, how.cubic) : Rational(1 - t));
    }
  }
  mpz_class common = 1;
  for (const auto& [input, weight] : joined) common = lcm(common, weight.get_den());
  Taps whole;
  for (const auto& [input, weight] : joined)
    whole.total +=
        whole.weights.emplace_back(input.first, weight.get_num() * common / weight.get_den()).second;
  return whole;
}

}  // namespace pixelproof::reference

namespace pixelproof::resize_op {
namespace {

using reference::Ball;
using reference::Balls;
using reference::Exact;
using reference::Rational;
using reference::ResizedAxis;
using std::int64_t;

/// A rational, or an infinity or a NaN.
struct Extended {
  Extended(double value = 0)
      : finite(std::isfinite(value) ? value : 0), non_finite(std::isfinite(value) ? 0 : value) {}
  Extended(Rational finite, double non_finite) : finite(std::move(finite)), non_finite(non_finite) {}

  // The second operand of a product or a quotient is finite.
  Extended operator+(const Extended& other) const {
    return {finite + other.finite, non_finite + other.non_finite};
  }
  Extended operator*(const Extended& other) const {
    return {finite * other.finite, non_finite * sgn(other.finite)};
  }
  Extended operator/(const Extended& other) const {
    return {finite / other.finite, non_finite * sgn(other.finite)};
  }

  Rational finite;
  double non_finite;
};

template <class Number>
Number number_of(const mpz_class& whole) {
  if constexpr (std::is_same_v<Number, Ball>) {
    const double near = whole.get_d();
    return {near, whole == near ? 0 : std::fabs(near) * 0x1p-52};
  } else {
    return {whole, 0};
  }
}

template <class Number>
struct Weights {
  std::vector<std::pair<int64_t, Number>> each;
  Number total;
};

/// Those of `count` outputs from `first`. One that lies outside the picture has none.
template <class Number>
std::vector<Weights<Number>> weights_along(const ResizedAxis& axis, int64_t first, int64_t count) {
  std::vector<Weights<Number>> all(count);
  for (int64_t output = std::max<int64_t>(first, 0); output < std::min(first + count, axis.outputs);
       ++output) {
    const reference::Taps taps = axis.taps(output);
    for (const auto& [input, weight] : taps.weights)
      all[output - first].each.emplace_back(input, number_of<Number>(weight));
    all[output - first].total = number_of<Number>(taps.total);
  }
  return all;
}

/// A region of a job's output.
class Resized {
 public:
  Resized(const Job& job, const Region& region)
      : in_(job.inputs[0]), parameters_(parameters_of(job.flags, in_.type)), region_(region) {
    const auto [width, height] = size(job.flags);
    const Rational shrink = std::min<Rational>(Rational(width) / in_.width, Rational(height) / in_.height);
    const auto fitted = [&](int64_t side) {
      return std::max<int64_t>(reference::round_to_integer(shrink * side, Rounding::nearest_even).get_si(),
                               1);
    };
    across_ = {parameters_.resampling, in_.width, parameters_.fit ? fitted(in_.width) : width};
    down_ = {parameters_.resampling, in_.height, parameters_.fit ? fitted(in_.height) : height};
    region_.x -= (width - across_.outputs) / 2;
    region_.y -= (height - down_.outputs) / 2;
  }

  /// In an image's order.
  template <class Number>
  [[nodiscard]] std::vector<Number> values() const {
    const auto columns = weights_along<Number>(across_, region_.x, region_.width);
    std::map<int64_t, std::vector<Number>> row_sums;
    std::vector<Number> all;
    for (const Weights<Number>& row : weights_along<Number>(down_, region_.y, region_.height)) {
      std::vector<Number> sums(region_.width * in_.channels);
      for (const auto& [y, weight] : row.each) {
        if (!row_sums.contains(y)) row_sums[y] = sums_along_row(columns, y);
        for (auto [sum, term] = std::pair(sums.begin(), row_sums[y].begin()); sum != sums.end();
             ++sum, ++term)
          *sum = *sum + *term * weight;
      }
      for (std::size_t sample = 0; sample < sums.size(); ++sample) {
        const Weights<Number>& column = columns[sample / in_.channels];
        const auto channel = static_cast<int>(sample % in_.channels);
        const Number level = row.each.empty() || column.each.empty()
                                 ? Number(padding(channel))
                                 : sums[sample] / (column.total * row.total);
        const double deviation = of_channel(parameters_.std, channel, 1);
        all.push_back((level + Number(-of_channel(parameters_.mean, channel, 0))) *
                      Number(std::copysign(1.0, deviation)) / Number(std::fabs(deviation)));
      }
    }
    return all;
  }

  /// For `f32`: a few roundings for each tap, and weights that move with a centre that is a few ULP off. A
  /// tap next to the window may then gain a weight.
  [[nodiscard]] std::vector<double> bounds() const {
    const auto columns = weights_along<Ball>(across_, region_.x, region_.width);
    std::vector<double> all;
    for (const Weights<Ball>& row : weights_along<Ball>(down_, region_.y, region_.height)) {
      for (int64_t sample = 0; sample < region_.width * in_.channels; ++sample) {
        const auto& column = columns[sample / in_.channels].each;
        const auto channel = static_cast<int>(sample % in_.channels);
        double error = 4 * std::fabs(padding(channel));
        if (!row.each.empty() && !column.empty()) {
          const bool moves = parameters_.resampling.filter != ResizeFilter::nearest;
          const double steps =
              moves ? static_cast<double>(4 * (std::ssize(row.each) + std::ssize(column) + 8) +
                                          16 * (row.each.back().first + column.back().first + 2))
                    : 4;
          error = steps * largest_among(column.front().first - 1, column.back().first + 1,
                                        row.each.front().first - 1, row.each.back().first + 1, channel);
        }
        all.push_back((error + 4 * std::fabs(of_channel(parameters_.mean, channel, 0))) * 0x1p-24 /
                          std::fabs(of_channel(parameters_.std, channel, 1)) +
                      0x1p-140);
      }
    }
    return all;
  }

 private:
  template <class T>
  static double of_channel(const std::vector<T>& given, int channel, double usual) {
    return given.empty() ? usual : given[given.size() == 1 ? 0 : channel];
  }

  [[nodiscard]] double padding(int channel) const {
    return reference::round_once(of_channel(parameters_.value, channel, 0), in_.type, {});
  }

  template <class Number>
  [[nodiscard]] std::vector<Number> sums_along_row(const std::vector<Weights<Number>>& columns,
                                                   int64_t y) const {
    std::vector<Number> sums;
    for (const Weights<Number>& column : columns) {
      for (int channel = 0; channel < in_.channels; ++channel) {
        Number& sum = sums.emplace_back();
        for (const auto& [x, weight] : column.each)
          sum = sum + Number(in_.get(in_.index(x, y, channel))) * weight;
      }
    }
    return sums;
  }

  [[nodiscard]] double largest_among(int64_t left, int64_t right, int64_t top, int64_t bottom,
                                     int channel) const {
    double largest = 0;
    for (int64_t y = std::max<int64_t>(top, 0); y <= std::min(bottom, in_.height - 1); ++y) {
      for (int64_t x = std::max<int64_t>(left, 0); x <= std::min(right, in_.width - 1); ++x) {
        if (const double sample = in_.get(in_.index(x, y, channel)); std::isfinite(sample))
          largest = std::max(largest, std::fabs(sample));
      }
    }
    return largest;
  }

  const Image& in_;
  ResizeParameters parameters_;
  Region region_;  ///< From the picture's corner.
  ResizedAxis across_{}, down_{};
};

std::vector<Exact> by_channel(const std::vector<Extended>& samples, const Region& region) {
  const Shape shape{Type::u8, region.width, region.height,
                    static_cast<int>(std::ssize(samples) / region.width / region.height)};
  std::vector<Exact> channels(shape.channels, Exact(region.height, region.width));
  for (int64_t sample = 0; sample < shape.samples(); ++sample) {
    const SamplePlace place(shape, sample);
    channels[place.channel].finite(place.y, place.x) = samples[sample].finite;
    channels[place.channel].non_finite(place.y, place.x) = samples[sample].non_finite;
  }
  return channels;
}

class ResizeDefinition final : public PixelDefinition {
 public:
  ResizeDefinition() : PixelDefinition(ResizeProblem::op) {}

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    return by_channel(Resized(job, region).values<Extended>(), region);
  }

  [[nodiscard]] Balls balls(const Job& job, const Region& region) const override {
    return Resized(job, region).values<Ball>();
  }

  [[nodiscard]] std::vector<Exact> error_bound(const Job& job, const Region& region) const override {
    std::vector<Extended> bounds;
    // From this size on, the samples are near enough to the largest `f32` for a partial sum to pass it.
    for (const double bound : Resized(job, region).bounds())
      bounds.emplace_back(std::isfinite(bound) ? bound : 0, bound < 0x1p106 ? 0 : HUGE_VAL);
    return by_channel(bounds, region);
  }

  [[nodiscard]] Balls error_bound_balls(const Job& job, const Region& region) const override {
    const std::vector<double> bounds = Resized(job, region).bounds();
    return {bounds.begin(), bounds.end()};
  }
};

const bool defined = define(std::make_unique<ResizeDefinition>());

}  // namespace
}  // namespace pixelproof::resize_op
