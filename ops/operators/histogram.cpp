#include "ops/operators/histogram.hpp"

#include "ops/dispatch.hpp"
#include "ops/operator.hpp"
#include "ops/validation.hpp"

namespace pixelproof {
namespace histogram_op {
namespace {

struct BinCount {
  std::int32_t image, channel, bin;
  std::int64_t count;
};

const TableLayout layout{sizeof(BinCount),
                         {{"image", &BinCount::image, "The index in the batch"},
                          {"channel", &BinCount::channel, "From 0"},
                          {"bin", &BinCount::bin, "From 0"},
                          {"count", &BinCount::count, "Of the samples in it"}},
                         3};

const Operator& descriptor = declare({
    .name = HistogramProblem::op,
    .summary = "Counts each channel's samples in bins of equal width",
    .inputs = {{"image"}},
    .parameters = {&bins, &range},
    .table = {{.layout = &layout,
               .most_rows = [](const Case& test) -> std::int64_t {
                 return std::ssize(test.items) * test.first_input().channels * bins(test.flags);
               },
               .bins = [](const Flags& flags) { return bins(flags); }}},
    .bind = [](Operands& on) -> Call {
      return [&on, parameters = parameters_of(on.flags)](const Options& options) {
        return histogram(on.inputs[0], static_cast<std::int64_t*>(on.table.first), parameters, options);
      };
    },
});

}  // namespace

HistogramParameters parameters_of(const Flags& flags) {
  if (!range.is_in(flags)) return {bins(flags)};
  const std::vector<float> ends = range(flags);
  if (ends.size() != 2) refuse("--range needs two numbers, the low and the high, but has {}", ends.size());
  return {bins(flags), {{ends[0], ends[1]}}};
}

HistogramParameters::Range range_for(const HistogramParameters& parameters, Type type) {
  if (!parameters.range && type != Type::u8) refuse("a histogram of {} needs --range", name_of(type));
  const auto [low, high] = parameters.range.value_or(HistogramParameters::Range{0, 256});
  range.require_real(low), range.require_real(high);
  if (low >= high) refuse("the range is {} to {}, but its low end must be below its high", low, high);
  return {low, high};
}

}  // namespace histogram_op

CallInfo histogram(const Images& in, std::int64_t* counts, const HistogramParameters& parameters,
                   const Options& options) {
  const Batch& batch = batch_of(in, "the input", options, histogram_op::descriptor.inputs[0].types);
  histogram_op::bins.require(parameters.bins);
  const auto [low, high] = histogram_op::range_for(parameters, batch.type);
  if (counts == nullptr || reinterpret_cast<std::uintptr_t>(counts) % sizeof *counts != 0)
    refuse("the counts must be device memory, aligned to 8 bytes");
  HistogramProblem problem{batch, parameters.bins, low, high, counts};
  const auto first = reinterpret_cast<std::uintptr_t>(counts);
  for (const ByteRange& range : in.set().ranges) {
    if (range.first < first + problem.count_bytes() && first < range.end)
      refuse("the output overlaps an input");
  }
  return dispatch(problem, {&problem.in}, options);
}

}  // namespace pixelproof
