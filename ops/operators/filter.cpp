#include "ops/operators/filter.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace filter_op {
namespace {

Window window_of(const Flags& flags) { return weights_of(table_in(flags), flags).window; }

std::vector<float> line_in(const WeightsParameter& axis, const Flags& flags) {
  if (!axis.is_in(flags)) refuse("--weights-x and --weights-y go together; for one pass, give the other a 1");
  WeightTable table = axis(flags);
  if (table.width > 1 && table.height > 1)
    refuse("--{} is {} x {}, but must be one row or one column", axis.name, table.width, table.height);
  return std::move(table.values);
}

Call bind(Operands& on) {
  const Flags& first = on.each.empty() ? on.flags : on.each.front();
  const auto read = [&](const Flags& flags) {
    const WeightTable& table = on.keep(table_in(flags));
    if (is_separable(flags) != is_separable(first))
      refuse("either every image's weights are separable, or none");
    return Weights{on.where_read(std::span(table.values)), weights_of(table, flags).window};
  };
  const auto widen = [](Weights one, Weights other) {
    return Weights{nullptr, widest_of(one.window, other.window)};
  };
  FilterParameters parameters = parameters_of(on.flags, on.input_type(), on.per_image<Weights>(read, widen));
  parameters.separable = is_separable(first);
  return [&on, parameters](const Options& options) {
    return filter(on.inputs[0], on.output(), parameters, options);
  };
}

[[maybe_unused]] const Operator& descriptor = declare({
    .name = FilterProblem::op,
    .summary = "A weighted sum of a window / divisor + delta",
    .inputs = {{"image"}},
    .parameters = {&parameter::weights, &weights_x, &weights_y, &parameter::divisor, &delta, &flip,
                   &parameter::anchor, &parameter::to, &parameter::border, &parameter::value,
                   &parameter::rounding},
    .window = window_of,
    .bind = bind,
});

/// Points each of `all` at its own part of one array.
void point_into(const float* values, std::span<Weights> all, const FilterProblem& problem) {
  for (Weights& weights : all) {
    weights.values = values;
    values += problem.count_of(weights.window);
  }
}

}  // namespace

WeightTable table_in(const Flags& flags) {
  if (is_separable(flags) == parameter::weights.is_in(flags))
    refuse("filter needs --weights FILE, or else --weights-x and --weights-y");
  if (!is_separable(flags)) return parameter::weights(flags);
  std::vector<float> values = line_in(weights_x, flags);
  const std::vector<float> down = line_in(weights_y, flags);
  values.insert(values.end(), down.begin(), down.end());
  return {static_cast<int>(values.size() - down.size()), static_cast<int>(down.size()), std::move(values)};
}

Checked::Checked(const Images& in, const Images& out, const FilterParameters& parameters,
                 const Options& options)
    : problem{.in = batch_of(in, "the input", options),
              .out = batch_of(out, "the output", options),
              .divisor = parameters.divisor,
              .delta = parameters.delta,
              .rounding = known(parameters.rounding, "rounding"),
              .flag = options.flag,
              .separable = parameters.separable} {
  require_same_shape(problem.in, problem.out, "the output");
  require_apart(in, out);
  parameter::divisor.require(problem.divisor);
  delta.require_real(problem.delta);
  problem.border = border_rule(parameters.border, problem.in);

  const int longest = problem.separable ? largest_separable_side : largest_filter_side;
  const PerImage<Weights>& given = parameters.weights;
  if (given.device != nullptr) {
    problem.window = {{nullptr, checked_window(given.value.window, longest)}, true, given.device};
    problem.flip = parameters.flip;
    return;
  }

  const std::span<const Weights> on_host =
      given.host ? host_values(given, problem.in, "sets of weights") : std::span(&given.value, 1);
  all_.assign(on_host.begin(), on_host.end());
  Window largest{};
  for (Weights& weights : all_) {
    weights.window = checked_window(weights.window, longest);
    if (weights.values == nullptr) refuse("the weights' values are null");
    const auto first =
        values_.insert(values_.end(), weights.values, weights.values + problem.count_of(weights.window));
    const auto column = first + (problem.separable ? weights.window.width : 0);
    if (parameters.flip) std::reverse(first, column), std::reverse(column, values_.end());
    largest = widest_of(largest, weights.window);
  }
  for (const float value : values_) {
    if (!std::isfinite(value)) refuse("a weight is {}, but must be a finite f32", value);
  }
  point_into(values_.data(), all_, problem);
  problem.on_host = all_.data();
  problem.window = {{nullptr, given.host ? largest : all_.front().window}, given.host.has_value(), nullptr};
}

}  // namespace filter_op

FilterProblem with_device_weights(FilterProblem problem, Context& context) {
  if (problem.on_host == nullptr) return problem;
  std::vector<Weights> all(problem.host_weights().begin(), problem.host_weights().end());
  // `Checked` keeps all the values in one array.
  const std::span values(all.front().values, all.back().values + problem.count_of(all.back().window));
  filter_op::point_into(context.upload(values), all, problem);
  problem.window.common.values = all.front().values;
  if (problem.window.varies) problem.window.each = context.upload<Weights>(all);
  return problem;
}

// Every Gaussian is separable, so its variants need not say so.
// NOLINTNEXTLINE(misc-use-internal-linkage): `dispatch` finds it by its argument's namespace.
Needs needs_of(const std::same_as<FilterProblem> auto& problem) {
  return problem.separable ? Needs{"separable"} : Needs{};
}

CallInfo filter(const Images& in, const Images& out, const FilterParameters& parameters,
                const Options& options) {
  filter_op::Checked checked(in, out, parameters, options);
  return dispatch(checked.problem, {&checked.problem.in, &checked.problem.out}, options);
}

}  // namespace pixelproof
