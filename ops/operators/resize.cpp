#include "ops/operators/resize.hpp"

#include <bit>

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace resize_op {
namespace {

Shape resized_shape(const Job& job) {
  const auto [width, height] = size(job.flags);
  return {parameter::to(job.flags, job.inputs[0].type), width, height, job.inputs[0].channels};
}

Call bind(Operands& on) {
  const auto [width, height] = size(on.flags);
  if (const Batch& out = on.output().set().batch; out.widest != width || out.tallest != height)
    refuse("the output is {} x {}, but must be {} x {}", out.widest, out.tallest, width, height);
  return [&on, parameters = parameters_of(on.flags, on.input_type())](const Options& options) {
    return resize(on.inputs[0], on.output(), parameters, options);
  };
}

[[maybe_unused]] const Operator& descriptor = declare({
    .name = ResizeProblem::op,
    .summary = "Resamples to any size, with a letterbox and a normalisation",
    .inputs = {{"image"}},
    .parameters = {&size, &filter, &mapping, &antialias, &edge, &cubic, &fit, &value, &mean, &deviation,
                   &parameter::to, &parameter::rounding},
    .shape = resized_shape,
    .stacking = &size,
    .changes_layout = true,
    .bind = bind,
});

void spread(const Reals& described, const std::vector<float>& given, int channels, float (&each)[4]) {
  require_one_or_each(given.size(), channels, "the " + described.name);
  for (int channel = 0; channel < channels && !given.empty(); ++channel) {
    each[channel] = given[given.size() == 1 ? 0 : channel];
    described.require_real(each[channel]);
  }
}

/// A side times a ratio, rounded half to even, and at least 1.
int scaled(std::int64_t side, std::int64_t numerator, std::int64_t denominator) {
  const auto [whole, rest] = std::div(side * numerator, denominator);
  const bool up = 2 * rest > denominator || (2 * rest == denominator && whole % 2 != 0);
  return std::max(static_cast<int>(whole) + (up ? 1 : 0), 1);
}

}  // namespace
}  // namespace resize_op

ResizeProblem::Picture ResizeProblem::picture(int image) const {
  const ImageRecord from = in.host_image(image);
  const ImageRecord to = out.host_image(image);
  int width = to.width;
  int height = to.height;
  if (fit && std::int64_t{to.width} * from.height <= std::int64_t{to.height} * from.width) {
    height = resize_op::scaled(from.height, to.width, from.width);
  } else if (fit) {
    width = resize_op::scaled(from.width, to.height, from.height);
  }
  return {(to.width - width) / 2, (to.height - height) / 2, width, height};
}

CallInfo resize(const Images& in, const Images& out, const ResizeParameters& parameters,
                const Options& options) {
  ResizeProblem problem{parameters.resampling,
                        batch_of(in, "the input", options),
                        batch_of(out, "the output", options),
                        parameters.fit,
                        false,
                        {},
                        {},
                        {1, 1, 1, 1},
                        known(parameters.rounding, "rounding")};
  const int channels = problem.in.channels;
  if (problem.out.channels != channels)
    refuse("the output has {} channels, but must have {}", problem.out.channels, channels);
  require_same_count(problem.in, problem.out, "the output");
  require_apart(in, out);
  known(problem.filter, "filter");
  known(problem.mapping, "mapping");
  known(problem.edge, "edge rule");
  resize_op::cubic.require_real(problem.cubic);
  if (const std::string conflict = resize_op::conflict_in(problem); !conflict.empty()) refuse("{}", conflict);
  resize_op::spread(resize_op::mean, parameters.mean, channels, problem.mean);
  resize_op::spread(resize_op::deviation, parameters.std, channels, problem.std);
  const BorderRule padding = border_rule({.value = parameters.value}, problem.in, "the value");
  for (int channel = 0; channel < channels; ++channel) {
    if (problem.std[channel] == 0) refuse("std is 0, and nothing can be divided by that");
    problem.normalises |= problem.mean[channel] != 0 || problem.std[channel] != 1;
    problem.value[channel] = with_type(problem.in.type, [&]<class T>(T) -> double {
      return std::bit_cast<T>(static_cast<BitsOf<T>>(padding.bits[channel]));
    });
  }
  return dispatch(problem, {&problem.in, &problem.out}, options);
}

}  // namespace pixelproof
