#include "reference/gaussian.hpp"

#include <cmath>

#include "ops/operators/filter.hpp"
#include "ops/operators/gaussian.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof::reference {

std::vector<float> gaussian_weights(double sigma, int size) {
  const int centre = size / 2;
  const auto height = [&](int i) {
    return Rational(std::exp(-(i - centre) * (i - centre) / (2 * sigma * sigma)));
  };
  Rational total = 0;
  for (int i = 0; i < size; ++i) total += height(i);
  std::vector<float> weights(size);
  mpz_class left = 1 << 24;
  for (int i = 0; i < size; ++i) {
    if (i == centre) continue;
    const mpz_class whole = round_to_integer(height(i) * (1 << 24) / total, Rounding::nearest_even);
    weights[i] = static_cast<float>(whole.get_d() * 0x1p-24), left -= whole;
  }
  weights[centre] = static_cast<float>(left.get_d() * 0x1p-24);
  return weights;
}

Flags filter_flags_of_gaussian(const Flags& flags) {
  const Bell bell = gaussian_op::bell_of(flags);
  Flags of_filter = flags;
  of_filter.erase(gaussian_op::sigma.name);
  of_filter.erase(gaussian_op::size.name);
  of_filter[filter_op::weights_x.name] =
      weights_text({bell.width, 1, gaussian_weights(bell.sigma_x, bell.width)});
  of_filter[filter_op::weights_y.name] =
      weights_text({bell.height, 1, gaussian_weights(bell.sigma_y, bell.height)});
  return of_filter;
}

}  // namespace pixelproof::reference

namespace pixelproof::gaussian_op {
namespace {

using reference::Balls;
using reference::Exact;

const PixelDefinition& of_filter() { return pixel_definition_of(FilterProblem::op); }
Job as_filter(const Job& job) { return {job.inputs, reference::filter_flags_of_gaussian(job.flags)}; }

/// A bounded variant may have weights of its own, which ours miss by 2^-24, and the centre's by half that for
/// each weight. The filter's bound is at least area x 2^-24 of each term, so weights that are larger by those
/// misses over that share leave the room.
Job with_room_for_other_weights(const Job& job) {
  Job wider = as_filter(job);
  const Bell bell = bell_of(job.flags);
  for (const WeightsParameter* axis : {&filter_op::weights_x, &filter_op::weights_y}) {
    WeightTable line = (*axis)(wider.flags);
    const float room = 1 / static_cast<float>(bell.width * bell.height);
    for (float& weight : line.values) weight += room;
    line.values[line.width / 2] += room * static_cast<float>(line.width) / 2;
    wider.flags[axis->name] = weights_text(line);
  }
  return wider;
}

class GaussianDefinition final : public PixelDefinition {
 public:
  GaussianDefinition() : PixelDefinition(GaussianProblem::op) {}

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    return of_filter().exact(as_filter(job), region);
  }
  [[nodiscard]] Balls balls(const Job& job, const Region& region) const override {
    return of_filter().balls(as_filter(job), region);
  }
  [[nodiscard]] std::int64_t taps(const Job& job) const override { return of_filter().taps(as_filter(job)); }

  [[nodiscard]] std::vector<Exact> error_bound(const Job& job, const Region& region) const override {
    return of_filter().error_bound(with_room_for_other_weights(job), region);
  }
  [[nodiscard]] Balls error_bound_balls(const Job& job, const Region& region) const override {
    return of_filter().error_bound_balls(with_room_for_other_weights(job), region);
  }
};

const bool defined = define(std::make_unique<GaussianDefinition>());

}  // namespace
}  // namespace pixelproof::gaussian_op
