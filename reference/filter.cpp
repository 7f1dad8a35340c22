#include "reference/filter.hpp"

#include "ops/operators/filter.hpp"
#include "reference/ball_sums.hpp"
#include "reference/border.hpp"
#include "reference/f32_error.hpp"
#include "reference/pixel_definition.hpp"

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

namespace {

/// Along the rows, and then down the columns. Nothing rounds, so this is the sum over the products.
Exact separable_sums(const Exact& samples, const Weights& weights, bool flip) {
  const auto [width, height, x, y] = weights.window;
  return weighted_sums(weighted_sums(samples, {weights.values, {width, 1}}, flip),
                       {weights.values + width, {1, height}}, flip);
}

Exact sums_under(const Exact& samples, const FilterParameters& parameters) {
  return (parameters.separable ? separable_sums : weighted_sums)(samples, parameters.weights.value,
                                                                 parameters.flip);
}

}  // namespace

std::vector<Exact> filter(const Image& in, const FilterParameters& parameters, const Region& region) {
  const Weights& weights = parameters.weights.value;
  std::vector<Exact> channels = under_windows(in, parameters.border, region, weights.window);
  for (Exact& channel : channels) {
    channel = sums_under(channel, parameters);
    channel.finite = channel.finite / Rational(parameters.divisor) + Rational(parameters.delta);
  }
  return channels;
}

}  // namespace pixelproof::reference

namespace pixelproof::filter_op {
namespace {

using reference::Ball;
using reference::Balls;
using reference::Exact;
using reference::F32Error;
using reference::Terms;

Balls sums_of(const Job& job, const Region& region, const WeightTable& table, Terms terms) {
  const Weights weights = weights_of(table, job.flags);
  return (is_separable(job.flags) ? reference::separable_sum_balls : reference::weighted_sum_balls)(
      reference::padded_for_windows(job, region, weights.window), weights, flip(job.flags), terms);
}

/// For any order: each sample is converted, multiplied and added; then come the divisor and delta. Separable
/// weights may be multiplied out first.
F32Error f32_error(const Job& job, const WeightTable& table) {
  const FilterParameters parameters = parameters_of(job.flags, job.inputs[0].type);
  return {parameters.divisor, parameters.delta, table.width * table.height + (parameters.separable ? 9 : 6)};
}

class FilterDefinition final : public PixelDefinition {
 public:
  FilterDefinition() : PixelDefinition(FilterProblem::op) {}

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    const WeightTable table = table_in(job.flags);
    return reference::filter(
        job.inputs[0], parameters_of(job.flags, job.inputs[0].type, weights_of(table, job.flags)), region);
  }

  [[nodiscard]] std::int64_t taps(const Job& job) const override {
    const WeightTable table = table_in(job.flags);
    return std::ssize(table.values);
  }

  [[nodiscard]] Balls balls(const Job& job, const Region& region) const override {
    const FilterParameters parameters = parameters_of(job.flags, job.inputs[0].type);
    Balls values = sums_of(job, region, table_in(job.flags), Terms::as_they_are);
    for (Ball& each : values) each = each / parameters.divisor + parameters.delta;
    return values;
  }

  [[nodiscard]] std::vector<Exact> error_bound(const Job& job, const Region& region) const override {
    WeightTable table = table_in(job.flags);
    for (float& weight : table.values) weight = std::fabs(weight);
    const Weights weights = weights_of(table, job.flags);
    const FilterParameters parameters = parameters_of(job.flags, job.inputs[0].type, weights);
    std::vector<Exact> bounds =
        reference::under_windows(job.inputs[0], parameters.border, region, weights.window);
    for (Exact& bound : bounds) {
      bound.finite = bound.finite.abs();
      bound = f32_error(job, table).of(reference::sums_under(bound, parameters).finite);
    }
    return bounds;
  }

  [[nodiscard]] Balls error_bound_balls(const Job& job, const Region& region) const override {
    const WeightTable table = table_in(job.flags);
    return f32_error(job, table).of(sums_of(job, region, table, Terms::magnitudes));
  }
};

const bool defined = define(std::make_unique<FilterDefinition>());

}  // namespace
}  // namespace pixelproof::filter_op
