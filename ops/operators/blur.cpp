#include "ops/operators/blur.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace blur_op {
namespace {

Call bind(Operands& on) {
  const BlurParameters parameters{on.per_image<Window>(window_of, widest_of),
                                  parameter::whole_border(on.flags, on.input_type()),
                                  parameter::rounding(on.flags)};
  return [&on, parameters](const Options& options) {
    return blur(on.inputs[0], on.output(), parameters, options);
  };
}

[[maybe_unused]] const Operator& descriptor = declare({
    .name = BlurProblem::op,
    .summary = "The mean of a window",
    .inputs = {{"image"}},
    .parameters = {&size, &parameter::anchor, &parameter::border, &parameter::value, &parameter::rounding},
    .window = window_of,
    .bind = bind,
});

}  // namespace
}  // namespace blur_op

CallInfo blur(const Images& in, const Images& out, const BlurParameters& parameters, const Options& options) {
  BlurProblem problem{.in = batch_of(in, "the input", options), .out = batch_of(out, "the output", options)};
  require_same_type(problem.in, problem.out, "the output");
  require_same_shape(problem.in, problem.out, "the output");
  require_apart(in, out);
  problem.border = border_rule(parameters.border, problem.in);
  problem.rounding = known(parameters.rounding, "rounding");
  problem.flag = options.flag;

  const PerImage<Window>& window = parameters.window;
  const std::span<const Window> on_host = host_values(window, problem.in, "windows");
  Window largest = on_host.empty() ? window.value : Window{};
  for (const Window& each : on_host) {
    checked_window(each, largest_blur_side);
    largest = widest_of(largest, each);
  }
  problem.window = {checked_window(largest, largest_blur_side), window.host || window.device != nullptr,
                    window.device};

  return dispatch(problem, {&problem.in, &problem.out}, options, [&](Context& context) {
    if (!on_host.empty()) problem.window.each = context.upload(on_host);
  });
}

}  // namespace pixelproof
