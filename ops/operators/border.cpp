#include "ops/operators/border.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace border_op {
namespace {

Shape padded_shape(const Job& job) {
  Shape shape = job.inputs[0];
  if (stack.is_in(job.flags)) {
    if (bottom.is_in(job.flags) || right.is_in(job.flags))
      refuse("--stack gives the size, so it cannot go with --bottom or --right");
    const auto [width, height] = stack(job.flags);
    return {shape.type, width, height, shape.channels};
  }
  shape.width += left.wide(job.flags) + right(job.flags);
  shape.height += top.wide(job.flags) + bottom(job.flags);
  if (shape.width > INT_MAX || shape.height > INT_MAX)
    refuse("the pads make an output of {} x {}, and the longest side is {}", shape.width, shape.height,
           INT_MAX);
  return shape;
}

Call bind(Operands& on) {
  const BorderParameters parameters{on.per_image<Pads>(pads_of, [](Pads, Pads) { return Pads{}; }),
                                    parameter::whole_border(on.flags, on.input_type())};
  return [&on, parameters](const Options& options) {
    return border(on.inputs[0], on.output(), parameters, options);
  };
}

[[maybe_unused]] const Operator& descriptor = declare({
    .name = BorderProblem::op,
    .summary = "Pads an image, or stacks several into one tensor",
    .inputs = {{"image"}},
    .parameters = {&top, &bottom, &left, &right, &stack, &parameter::border, &parameter::value},
    .shape = padded_shape,
    .stacking = &stack,
    .bind = bind,
});

}  // namespace
}  // namespace border_op

namespace {

void require_fit(const ImageRecord& in, const ImageRecord& out, Pads pads) {
  border_op::top.require(pads.top);
  border_op::left.require(pads.left);
  if (pads.left > out.width - in.width || pads.top > out.height - in.height) {
    refuse("an image of {} x {} at left {}, top {} does not fit an output of {} x {}", in.width, in.height,
           pads.left, pads.top, out.width, out.height);
  }
}

}  // namespace

CallInfo border(const Images& in, const Images& out, const BorderParameters& parameters,
                const Options& options) {
  BorderProblem problem{.in = batch_of(in, "the input", options),
                        .out = batch_of(out, "the output", options)};
  require_same_type(problem.in, problem.out, "the output");
  require_same_channels(problem.in, problem.out, "the output");
  require_same_count(problem.in, problem.out, "the output");
  require_apart(in, out);
  problem.border = border_rule(parameters.border, problem.in);
  problem.flag = options.flag;

  const PerImage<Pads>& pads = parameters.pads;
  const std::span<const Pads> on_host = host_values(pads, problem.in, "pads");
  problem.pads = {pads.device != nullptr ? Pads{} : pads.value, pads.host || pads.device != nullptr,
                  pads.device};
  const bool alike = on_host.empty() && problem.in.ragged == nullptr && problem.out.ragged == nullptr;
  for (int index = 0; index < (alike ? 1 : problem.in.images); ++index) {
    require_fit(problem.in.host_image(index), problem.out.host_image(index),
                on_host.empty() ? problem.pads.common : on_host[index]);
  }

  return dispatch(problem, {&problem.in, &problem.out}, options, [&](Context& context) {
    if (!on_host.empty()) problem.pads.each = context.upload(on_host);
  });
}

}  // namespace pixelproof
