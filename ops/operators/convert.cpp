#include "ops/operators/convert.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace convert_op {
namespace {

Call bind(Operands& on) {
  return [&on, parameters = parameters_of(on.flags)](const Options& options) {
    return convert(on.inputs[0], on.output(), parameters, options);
  };
}

const OutputType to{{parameter::to.name, parameter::to.help, Parameter::Form::positional}};

[[maybe_unused]] const Operator& descriptor = declare({
    .name = ConvertProblem::op,
    .summary = "scale x in / divisor + offset, in any type",
    .inputs = {{.name = "image", .holds = Holds::numbers}},
    .parameters = {&to, &scale, &parameter::divisor, &offset, &parameter::rounding},
    .bind = bind,
});

}  // namespace
}  // namespace convert_op

CallInfo convert(const Images& in, const Images& out, const ConvertParameters& parameters,
                 const Options& options) {
  ConvertProblem problem{parameters, batch_of(in, "the input", options),
                         batch_of(out, "the output", options)};
  require_same_shape(problem.in, problem.out, "the output");
  require_apart_or_same(in, out);
  convert_op::scale.require_real(problem.scale);
  convert_op::offset.require_real(problem.offset);
  parameter::divisor.require(problem.divisor);
  known(problem.rounding, "rounding");
  return dispatch(problem, {&problem.in, &problem.out}, options);
}

}  // namespace pixelproof
