#include "ops/operators/gaussian.hpp"

#include <cmath>
#include <numeric>

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/operators/filter.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace gaussian_op {
namespace {

int checked_side(float deviation, int side) {
  sigma.require_real(deviation);
  if (deviation <= 0) refuse("sigma is {}, but must be above 0", deviation);
  if (side == 0)
    return static_cast<int>(std::min<double>(2 * std::ceil(3.0 * deviation) + 1, largest_separable_side));
  size.require(side);
  if (side % 2 == 0) refuse("size is {}, but a Gaussian's must be odd", side);
  return side;
}

Bell checked(Bell bell) {
  return {bell.sigma_x, bell.sigma_y, checked_side(bell.sigma_x, bell.width),
          checked_side(bell.sigma_y, bell.height)};
}

Window window_of(const Flags& flags) {
  const Bell bell = bell_of(flags);
  return {bell.width, bell.height};
}

Call bind(Operands& on) {
  std::vector<Bell>& each = on.keep(std::vector<Bell>());
  for (const Flags& own : on.each) each.push_back(bell_of(own));
  const GaussianParameters parameters{each.empty() ? bell_of(on.flags) : PerImage<Bell>::from_host(each),
                                      parameter::whole_border(on.flags, on.input_type()),
                                      parameter::rounding(on.flags)};
  return [&on, parameters](const Options& options) {
    return gaussian(on.inputs[0], on.output(), parameters, options);
  };
}

[[maybe_unused]] const Operator& descriptor = declare({
    .name = GaussianProblem::op,
    .summary = "A Gaussian blur, whose weights sum to exactly 1",
    .inputs = {{"image"}},
    .parameters = {&sigma, &size, &parameter::to, &parameter::border, &parameter::value,
                   &parameter::rounding},
    .window = window_of,
    .bind = bind,
});

}  // namespace

Bell bell_of(const Flags& flags) {
  const std::vector<float> sigmas = sigma(flags);
  if (sigmas.size() > 2) refuse("--sigma has {} numbers, but takes one, or one for each axis", sigmas.size());
  const auto [width, height] = size.is_in(flags) ? size(flags) : std::array{0, 0};
  return checked({sigmas.front(), sigmas.back(), width, height});
}

}  // namespace gaussian_op

std::vector<float> gaussian_weights(float sigma, int size) {
  const int radius = gaussian_op::checked_side(sigma, size) / 2;
  std::vector<double> curve;
  for (int i = -radius; i <= radius; ++i) curve.push_back(std::exp(-i * i / (2.0 * sigma * sigma)));
  const double total = std::accumulate(curve.begin(), curve.end(), 0.0);
  std::vector<float> weights;
  weights.reserve(curve.size());
  for (const double height : curve)
    weights.push_back(static_cast<float>(std::rint(0x1p24 * height / total) * 0x1p-24));
  weights[radius] = 0;
  weights[radius] = static_cast<float>(1 - std::accumulate(weights.begin(), weights.end(), 0.0));
  return weights;
}

CallInfo gaussian(const Images& in, const Images& out, const GaussianParameters& parameters,
                  const Options& options) {
  const PerImage<Bell>& given = parameters.bell;
  if (given.device != nullptr)
    refuse("a Gaussian's sigmas must be on the host; for weights on the device, use a separable filter");
  std::vector<Bell> bells;
  std::vector<std::vector<float>> values;
  std::vector<Weights> weights;
  for (const Bell& each : given.host ? host_values(given, batch_of(in, "the input", options), "sigmas")
                                     : std::span(&given.value, 1)) {
    const Bell& bell = bells.emplace_back(gaussian_op::checked(each));
    std::vector<float>& both = values.emplace_back(gaussian_weights(bell.sigma_x, bell.width));
    std::ranges::copy(gaussian_weights(bell.sigma_y, bell.height), std::back_inserter(both));
    weights.push_back({both.data(), {bell.width, bell.height}});
  }
  const filter_op::Checked filter(
      in, out,
      {.weights = given.host ? PerImage<Weights>::from_host(weights) : weights.front(),
       .border = parameters.border,
       .rounding = parameters.rounding,
       .separable = true},
      options);
  GaussianProblem problem{filter.problem, bells};
  return dispatch(problem, {&problem.in, &problem.out}, options);
}

}  // namespace pixelproof
