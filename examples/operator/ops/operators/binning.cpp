#include "ops/operators/binning.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace binning_op {
namespace {

std::int64_t blocks(std::int64_t side, int block) { return (side + block - 1) / block; }

Shape binned_shape(const Job& job) {
  const Shape& in = job.inputs[0];
  return {in.type, blocks(in.width, factor(job.flags)), blocks(in.height, factor(job.flags)), in.channels};
}

Call bind(Operands& on) {
  const BinningParameters parameters{factor(on.flags), parameter::rounding(on.flags)};
  return [&on, parameters](const Options& options) {
    return binning(on.inputs[0], on.output(), parameters, options);
  };
}

[[maybe_unused]] const Operator& descriptor = declare({
    .name = BinningProblem::op,
    .summary = "The mean of each block of pixels",
    .inputs = {{"image"}},
    .parameters = {&factor, &parameter::rounding},
    .shape = binned_shape,
    .bind = bind,
});

}  // namespace
}  // namespace binning_op

CallInfo binning(const Images& in, const Images& out, const BinningParameters& parameters,
                 const Options& options) {
  BinningProblem problem{parameters, batch_of(in, "the input", options),
                         batch_of(out, "the output", options)};
  binning_op::factor.require(problem.factor);
  known(problem.rounding, "rounding");
  require_same_type(problem.in, problem.out, "the output");
  require_same_channels(problem.in, problem.out, "the output");
  require_same_count(problem.in, problem.out, "the output");
  for (int index = 0; index < problem.in.images; ++index) {
    const auto width = binning_op::blocks(problem.in.host_image(index).width, problem.factor);
    const auto height = binning_op::blocks(problem.in.host_image(index).height, problem.factor);
    const ImageRecord given = problem.out.host_image(index);
    if (given.width != width || given.height != height)
      refuse("the output is {} x {}, but must be {} x {}", given.width, given.height, width, height);
  }
  require_apart(in, out);
  return dispatch(problem, {&problem.in, &problem.out}, options);
}

}  // namespace pixelproof
