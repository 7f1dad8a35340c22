#include "ops/operators/label.hpp"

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

bool labels_a_volume(const Flags& flags) { return is_of_volumes(connectivity(flags)); }
bool measures_a_volume(const Flags& flags) { return volume(flags); }

template <class Parameters>
void give_table(Parameters& parameters, const Operands& on, bool of_volume) {
  if (of_volume) {
    parameters.volume_stats = on.table_as<VolumeStatsTable>();
  } else {
    parameters.stats = on.table_as<StatsTable>();
  }
}

Call bind_label(Operands& on) {
  LabelParameters parameters = parameters_of(on.flags);
  parameters.counts = on.counts;
  if (stats.is_in(on.flags)) give_table(parameters, on, labels_a_volume(on.flags));
  return [&on, parameters](const Options& options) {
    return label(on.inputs[0], on.output(), parameters, options);
  };
}

Call bind_stats(Operands& on) {
  LabelStatsParameters parameters{.largest_label = largest_of(on.flags)};
  give_table(parameters, on, volume(on.flags));
  return [&on, parameters](const Options& options) { return label_stats(on.inputs[0], parameters, options); };
}

const Operator& labeling = declare({
    .name = LabelProblem::op,
    .summary = "Numbers connected components in raster order",
    .inputs = {{"mask", {Type::u8, Type::u16, Type::s16, Type::s32, Type::u32}, Holds::regions}},
    .parameters = {&connectivity, &join, &min_area, &stats, &picture},
    .output = Holds::labels,
    .shape = [](const Job& job) { return Shape{Type::s32, job.inputs[0].width, job.inputs[0].height, 1}; },
    .table = {{&components, &stats, runs_in, &volume_components, labels_a_volume}},
    .volume = labels_a_volume,
    .bind = bind_label,
});

const Operator& measuring = declare({
    .name = LabelStatsProblem::op,
    .summary = "The area, box and centroid of each label",
    .inputs = {{"labels", {Type::s32, Type::u32}, Holds::labels}},
    .parameters = {&largest, &volume},
    .table = {{&components, nullptr, runs_in, &volume_components, measures_a_volume}},
    .volume = measures_a_volume,
    .bind = bind_stats,
});

}  // namespace
}  // namespace label_op

namespace {

void require_volume(const Batch& slices) {
  if (slices.ragged != nullptr) refuse("a volume's slices must be one tensor, with one size and one type");
  if (slices.pixels > INT32_MAX)
    refuse("the volume has {} voxels, but may have at most {}", slices.pixels, INT32_MAX);
}

}  // namespace

Needs needs_of(const LabelProblem& problem) {
  Needs needs;
  if (problem.depth > 0) needs.emplace_back("volume");
  if (problem.min_area > 1) needs.emplace_back("min-area");
  return needs;
}

Needs needs_of(const LabelStatsProblem& problem) {
  return problem.volume_stats.count != nullptr ? Needs{"volume"} : Needs{};
}

CallInfo label(const Images& in, const Images& out, const LabelParameters& parameters,
               const Options& options) {
  LabelProblem problem{batch_of(in, "the input", options, label_op::labeling.inputs[0].types),
                       batch_of(out, "the output", options, Types<Type::s32>::all),
                       parameters.connectivity,
                       known(parameters.join, "join rule"),
                       parameters.counts,
                       parameters.stats ? checked_table(*parameters.stats) : StatsTable{},
                       options.flag,
                       parameters.min_area};
  label_op::connectivity.require(problem.connectivity);
  label_op::min_area.require(problem.min_area);
  if (label_op::is_of_volumes(problem.connectivity)) {
    if (parameters.stats) refuse("a volume's stats go to volume_stats");
    require_volume(problem.in), require_volume(problem.out);
    problem.depth = problem.in.images;
    if (parameters.volume_stats) problem.volume_stats = checked_table(*parameters.volume_stats);
  } else if (parameters.volume_stats) {
    refuse("volume_stats needs a connectivity of 6, 18 or 26");
  }
  require_labelable(problem.in, "the input");
  require_same_shape(problem.in, problem.out, "the output");
  require_apart(in, out);
  return dispatch(problem, {&problem.in, &problem.out}, options);
}

CallInfo label_stats(const Images& labels, const LabelStatsParameters& parameters, const Options& options) {
  const Batch& batch = batch_of(labels, "the label image", options, label_op::measuring.inputs[0].types);
  require_labelable(batch, "the label image");
  LabelStatsProblem problem{batch, largest_label_in(batch, parameters.largest_label), {}, options.flag};
  if (parameters.volume_stats) {
    if (parameters.stats.count != nullptr) refuse("give stats or volume_stats, and not both");
    require_volume(batch);
    problem.volume_stats = checked_table(*parameters.volume_stats);
  } else {
    problem.stats = checked_table(parameters.stats);
  }
  return dispatch(problem, {&problem.labels}, options);
}

}  // namespace pixelproof
