#include "reference/filter.hpp"

#include "reference/border.hpp"

namespace pixelproof::reference {

Exact weighted_sums(const Exact& samples, const Weights& weights, bool flip) {
  const int width = weights.window.width;
  const int height = weights.window.height;
  const Eigen::Index rows = samples.finite.rows() - height + 1;
  const Eigen::Index columns = samples.finite.cols() - width + 1;
  Exact sums(rows, columns);
  for (int j = 0; j < height; ++j) {
    for (int i = 0; i < width; ++i) {
      const double weight =
          flip ? weights.values[(height - 1 - j) * width + (width - 1 - i)] : weights.values[j * width + i];
      sums.finite += Rational(weight) * samples.finite.block(j, i, rows, columns);
      sums.non_finite += weight * samples.non_finite.block(j, i, rows, columns);
    }
  }
  return sums;
}

std::vector<Exact> filter(const Image& in, const FilterParameters& parameters, const Region& region) {
  const Weights& weights = parameters.weights.value;
  std::vector<Exact> channels = under_windows(in, parameters.border, region, weights.window);
  for (Exact& channel : channels) {
    channel = weighted_sums(channel, weights, parameters.flip);
    channel.finite = channel.finite / Rational(parameters.divisor) + Rational(parameters.delta);
  }
  return channels;
}

}  // namespace pixelproof::reference
