#include <pixelproof/histogram.hpp>

#include "ops/auto_table.hpp"

namespace pixelproof::auto_histogram {
namespace {

/// Otherwise clearing and reading a block's counters would be most of the work.
bool outnumbers_its_bins(const HistogramProblem& problem) {
  return problem.in.pixels / problem.in.images >= problem.bins;
}

/// A block clears and reads 32 KiB of them.
bool repays_columns(const HistogramProblem& problem) {
  return problem.in.pixels * problem.in.channels / problem.in.planes() >= 4096;
}

const AutoTable<HistogramProblem> table{
    {"byte-columns", repays_columns},
    {"shared-copies", outnumbers_its_bins},
    {"warp-aggregated"},
    {"global-atomics"},
};

}  // namespace
}  // namespace pixelproof::auto_histogram
