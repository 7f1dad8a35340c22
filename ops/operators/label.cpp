#include "ops/operators/label.hpp"

#include <climits>

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace label_op {
namespace {

/// No image has more components than runs of equal samples.
std::int64_t runs_in(const Case& test) {
  std::int64_t runs = 0;
  for (const Item& item : test.items) {
    const Image& image = item.inputs.front();
    for (std::int64_t sample = 0; sample < image.samples(); ++sample) {
      const bool starts_run = sample % image.width == 0 || image.get(sample) != image.get(sample - 1);
      runs += starts_run && image.get(sample) != 0 ? 1 : 0;
    }
  }
  return runs;
}

StatsTable table_in(const Operands& on) {
  return {static_cast<ComponentStats*>(on.table.first), on.table.capacity, on.table.count};
}

Call bind_label(Operands& on) {
  LabelParameters parameters = parameters_of(on.flags);
  parameters.counts = on.counts;
  if (stats.is_in(on.flags)) parameters.stats = table_in(on);
  return [&on, parameters](const Options& options) {
    return label(on.inputs[0], on.output(), parameters, options);
  };
}

Call bind_stats(Operands& on) {
  return [&on, parameters = LabelStatsParameters{table_in(on), largest_of(on.flags)}](
             const Options& options) { return label_stats(on.inputs[0], parameters, options); };
}

const Operator& labeling = declare({
    .name = LabelProblem::op,
    .summary = "Numbers connected components in raster order",
    .inputs = {{"mask", {Type::u8, Type::u16, Type::s16, Type::s32, Type::u32}, Holds::regions}},
    .parameters = {&connectivity, &join, &stats, &picture},
    .output = Holds::labels,
    .shape = [](const Job& job) { return Shape{Type::s32, job.inputs[0].width, job.inputs[0].height, 1}; },
    .table = {{&components, &stats, runs_in}},
    .bind = bind_label,
});

const Operator& measuring = declare({
    .name = LabelStatsProblem::op,
    .summary = "The area, box and centroid of each label",
    .inputs = {{"labels", {Type::s32, Type::u32}, Holds::labels}},
    .parameters = {&largest},
    .table = {{.layout = &components, .most_rows = runs_in}},
    .bind = bind_stats,
});

}  // namespace
}  // namespace label_op

namespace {

void require_labelable(const Batch& batch, std::string_view role) {
  if (batch.channels != 1) refuse("{} has {} channels, but must have 1", role, batch.channels);
  for (int index = 0; index < (batch.ragged != nullptr ? batch.images : 1); ++index) {
    const ImageRecord image = batch.host_image(index);
    if (std::int64_t{image.width} * image.height > INT_MAX)
      refuse("{} is {} x {}, but may have at most {} pixels", role, image.width, image.height, INT_MAX);
  }
}

StatsTable checked(const StatsTable& table) {
  if (table.count == nullptr) refuse("the stats table's count is null");
  if (table.capacity < 0 || (table.capacity > 0 && table.rows == nullptr))
    refuse("the stats table has a capacity of {}, and no such rows", table.capacity);
  if ((reinterpret_cast<std::uintptr_t>(table.rows) | reinterpret_cast<std::uintptr_t>(table.count)) %
          alignof(ComponentStats) !=
      0) {
    refuse("the stats table's rows and count must be aligned to 8 bytes");
  }
  return table;
}

}  // namespace

CallInfo label(const Images& in, const Images& out, const LabelParameters& parameters,
               const Options& options) {
  LabelProblem problem{batch_of(in, "the input", options, label_op::labeling.inputs[0].types),
                       batch_of(out, "the output", options, Types<Type::s32>::all),
                       parameters.connectivity,
                       known(parameters.join, "join rule"),
                       parameters.counts,
                       parameters.stats ? checked(*parameters.stats) : StatsTable{},
                       options.flag};
  label_op::connectivity.require(problem.connectivity);
  require_labelable(problem.in, "the input");
  require_same_shape(problem.in, problem.out, "the output");
  require_apart(in, out);
  return dispatch(problem, {&problem.in, &problem.out}, options);
}

CallInfo label_stats(const Images& labels, const LabelStatsParameters& parameters, const Options& options) {
  const Batch& batch = batch_of(labels, "the label image", options, label_op::measuring.inputs[0].types);
  require_labelable(batch, "the label image");
  const std::uint32_t types_largest = batch.type == Type::s32 ? INT32_MAX : UINT32_MAX;
  LabelStatsProblem problem{batch, std::min(parameters.largest_label.value_or(UINT32_MAX), types_largest),
                            checked(parameters.stats), options.flag};
  return dispatch(problem, {&problem.labels}, options);
}

}  // namespace pixelproof
