#include "ops/operators/composite.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace composite_op {
namespace {

Call bind(Operands& on) {
  return [&on, parameters = parameters_of(on.flags)](const Options& options) {
    const std::vector<Images>& in = on.inputs;
    return in.size() > 2 ? blend(in[0], in[1], in[2], on.output(), {parameters.rounding}, options)
                         : composite(in[0], in[1], on.output(), parameters, options);
  };
}

const std::vector types{Type::u8, Type::u16, Type::f32, Type::f16};

[[maybe_unused]] const Operator& descriptor = declare({
    .name = CompositeProblem::op,
    .summary = "Puts one image over another, by alpha or by a mask",
    .inputs = {{"top", types, Holds::layer}, {"bottom", types, Holds::layer}},
    .extra = {{.input = {"mask", types, Holds::shares},
               .help = "Blend by this one-channel image, and not by alpha",
               .call = "blend",
               .summary = "top x mask + bottom x (1 - mask), where the mask has one channel",
               .excludes = {&mode, &alpha_in, &alpha_out}}},
    .parameters = {&mode, &alpha_in, &alpha_out, &parameter::rounding},
    .bind = bind,
});

}  // namespace
}  // namespace composite_op

namespace {

CompositeProblem layered(const Images& top, const Images& bottom, const Images& out,
                         const CompositeParameters& parameters, const Options& options) {
  const CompositeProblem problem{parameters, batch_of(top, "the top image", options, composite_op::types),
                                 batch_of(bottom, "the bottom image", options),
                                 batch_of(out, "the output", options)};
  require_same_type(problem.top, problem.bottom, "the bottom image");
  require_same_shape(problem.top, problem.bottom, "the bottom image");
  require_same_type(problem.top, problem.out, "the output");
  require_same_shape(problem.top, problem.out, "the output");
  require_apart_or_same(top, out);
  require_apart_or_same(bottom, out);
  known(problem.mode, "composite mode");
  known(problem.alpha_in, "kind of alpha");
  known(problem.alpha_out, "kind of alpha");
  known(problem.rounding, "rounding");
  return problem;
}

}  // namespace

CallInfo composite(const Images& top, const Images& bottom, const Images& out,
                   const CompositeParameters& parameters, const Options& options) {
  CompositeProblem problem = layered(top, bottom, out, parameters, options);
  if (problem.top.channels % 2 != 0) {
    refuse("the images have {} channels, so no alpha: compositing needs 2 or 4, or a mask",
           problem.top.channels);
  }
  return dispatch(problem, {&problem.top, &problem.bottom, &problem.out}, options);
}

CallInfo blend(const Images& top, const Images& bottom, const Images& mask, const Images& out,
               const BlendParameters& parameters, const Options& options) {
  CompositeProblem problem = layered(top, bottom, out, {.rounding = parameters.rounding}, options);
  problem.masked = true;
  problem.mask = batch_of(mask, "the mask", options);
  if (problem.mask.channels != 1) refuse("the mask has {} channels, but must have 1", problem.mask.channels);
  require_same_type(problem.top, problem.mask, "the mask");
  require_same_sizes(problem.top, problem.mask, "the mask");
  require_apart_or_same(mask, out);
  return dispatch(problem, {&problem.top, &problem.bottom, &problem.mask, &problem.out}, options);
}

}  // namespace pixelproof
