#include "ops/operators/measure.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace measure_op {
namespace {

std::int64_t rows_in(const Case& test) {
  std::int64_t rows = 0;
  for (const Item& item : test.items) {
    std::vector<double> present;
    for (std::int64_t pixel = 0; item.inputs.size() > 1 && pixel < item.inputs[1].samples(); ++pixel) {
      const double label = item.inputs[1].get(pixel);
      if (label != 0 && (present.empty() || label != present.back())) present.push_back(label);
    }
    std::ranges::sort(present);
    rows += std::max<std::int64_t>(std::ranges::unique(present).begin() - present.begin(), 1) *
            item.inputs[0].channels;
  }
  return rows;
}

Call bind_measure(Operands& on) {
  const MeasureParameters parameters{on.table_as<MeasureTable>(), variance(on.flags),
                                     label_op::largest_of(on.flags)};
  return [&on, parameters](const Options& options) {
    return on.inputs.size() > 1 ? measure(on.inputs[0], on.inputs[1], parameters, options)
                                : measure(on.inputs[0], parameters, options);
  };
}

const Operator& descriptor = declare({
    .name = MeasureProblem::op,
    .summary = "The count, extremes, sum, mean and variance of the samples under each label",
    .inputs = {{"image"}},
    .extra = {{{"labels", {Type::s32, Type::u32}, Holds::labels},
               "One label for each pixel, where 0 is left out; without it each image is one region",
               MeasureProblem::op}},
    .parameters = {&variance, &label_op::largest},
    .table = {{&without_variance, nullptr, rows_in, &with_variance,
               [](const Flags& flags) { return variance(flags); }}},
    .bind = bind_measure,
});

MeasureProblem problem_of(const Images& in, const MeasureParameters& parameters, const Options& options) {
  const Batch& batch = batch_of(in, "the input", options);
  require_countable(batch, "the input");
  return {batch, {}, false, parameters.variance, 1, checked_table(parameters.table), options.flag};
}

}  // namespace
}  // namespace measure_op

CallInfo measure(const Images& in, const MeasureParameters& parameters, const Options& options) {
  if (parameters.largest_label) refuse("a largest label is given, but no labels");
  MeasureProblem problem = measure_op::problem_of(in, parameters, options);
  return dispatch(problem, {&problem.in}, options);
}

CallInfo measure(const Images& in, const Images& labels, const MeasureParameters& parameters,
                 const Options& options) {
  MeasureProblem problem = measure_op::problem_of(in, parameters, options);
  problem.labels = batch_of(labels, "the label image", options, measure_op::descriptor.extra->input.types);
  require_labelable(problem.labels, "the label image");
  require_same_sizes(problem.in, problem.labels, "the label image");
  problem.has_labels = true;
  problem.largest_label = largest_label_in(problem.labels, parameters.largest_label);
  return dispatch(problem, {&problem.in, &problem.labels}, options);
}

}  // namespace pixelproof
