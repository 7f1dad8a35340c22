#include "ops/operators/filter.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace filter_op {
namespace {

Window window_of(const Flags& flags) { return weights_of(parameter::weights(flags), flags).window; }

Call bind(Operands& on) {
  const auto read = [&](const Flags& flags) {
    const WeightTable& table = on.keep(parameter::weights(flags));
    return Weights{on.where_read(std::span(table.values)), weights_of(table, flags).window};
  };
  const auto widen = [](Weights one, Weights other) {
    return Weights{nullptr, widest_of(one.window, other.window)};
  };
  const FilterParameters parameters =
      parameters_of(on.flags, on.input_type(), on.per_image<Weights>(read, widen));
  return [&on, parameters](const Options& options) {
    return filter(on.inputs[0], on.output(), parameters, options);
  };
}

[[maybe_unused]] const Operator& descriptor = declare({
    .name = FilterProblem::op,
    .summary = "A weighted sum of a window / divisor + delta",
    .inputs = {{"image"}},
    .parameters = {&parameter::weights, &parameter::divisor, &delta, &flip, &parameter::anchor,
                   &parameter::to, &parameter::border, &parameter::value, &parameter::rounding},
    .window = window_of,
    .bind = bind,
});

}  // namespace
}  // namespace filter_op

namespace {

std::size_t count_of(const Weights& weights) {
  return static_cast<std::size_t>(weights.window.width) * weights.window.height;
}

/// Points each of `all` at its own part of one array.
void point_into(const float* values, std::span<Weights> all) {
  for (Weights& weights : all) {
    weights.values = values;
    values += count_of(weights);
  }
}

}  // namespace

FilterProblem with_device_weights(FilterProblem problem, Context& context) {
  if (problem.on_host == nullptr) return problem;
  std::vector<Weights> all(problem.host_weights().begin(), problem.host_weights().end());
  // `filter` keeps all the values in one array.
  point_into(context.upload(std::span(all.front().values, all.back().values + count_of(all.back()))), all);
  problem.window.common.values = all.front().values;
  if (problem.window.varies) problem.window.each = context.upload<Weights>(all);
  return problem;
}

CallInfo filter(const Images& in, const Images& out, const FilterParameters& parameters,
                const Options& options) {
  FilterProblem problem{.in = batch_of(in, "the input", options),
                        .out = batch_of(out, "the output", options),
                        .divisor = parameters.divisor,
                        .delta = parameters.delta,
                        .rounding = known(parameters.rounding, "rounding"),
                        .flag = options.flag};
  require_same_shape(problem.in, problem.out, "the output");
  require_apart(in, out);
  parameter::divisor.require(problem.divisor);
  filter_op::delta.require_real(problem.delta);
  problem.border = border_rule(parameters.border, problem.in);

  const PerImage<Weights>& given = parameters.weights;
  if (given.device != nullptr) {
    problem.window = {{nullptr, checked_window(given.value.window, largest_filter_side)}, true, given.device};
    problem.flip = parameters.flip;
    return dispatch(problem, {&problem.in, &problem.out}, options);
  }

  const std::span<const Weights> on_host =
      given.host ? host_values(given, problem.in, "sets of weights") : std::span(&given.value, 1);
  std::vector<Weights> all(on_host.begin(), on_host.end());
  std::vector<float> values;
  Window largest{};
  for (Weights& weights : all) {
    weights.window = checked_window(weights.window, largest_filter_side);
    if (weights.values == nullptr) refuse("the weights' values are null");
    const auto first = values.insert(values.end(), weights.values, weights.values + count_of(weights));
    if (parameters.flip) std::reverse(first, values.end());
    largest = widest_of(largest, weights.window);
  }
  for (const float value : values) {
    if (!std::isfinite(value)) refuse("a weight is {}, but must be a finite f32", value);
  }
  point_into(values.data(), all);
  problem.on_host = all.data();
  problem.window = {{nullptr, given.host ? largest : all.front().window}, given.host.has_value(), nullptr};
  return dispatch(problem, {&problem.in, &problem.out}, options);
}

}  // namespace pixelproof
