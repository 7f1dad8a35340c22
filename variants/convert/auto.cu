#include <pixelproof/convert.hpp>

#include "ops/auto_table.hpp"

namespace pixelproof::auto_convert {
namespace {

/// Each block first works out all 256 results.
bool repays_a_table(const ConvertProblem& problem) {
  return problem.in.pixels * problem.in.channels > 1 << 20;
}

const AutoTable<ConvertProblem> table{
    {"fused-flat"}, {"fused-round"}, {"byte-table", repays_a_table}, {"vectorised"}, {"scalar"},
};

}  // namespace
}  // namespace pixelproof::auto_convert
