#include <pixelproof/border.hpp>

#include "ops/auto_table.hpp"

namespace pixelproof::auto_border {
namespace {

/// While every sample can have a thread at once, the shorter code of `per-sample` ends sooner.
bool is_large(const BorderProblem& problem) { return problem.out.pixels * problem.out.channels > 1 << 17; }

const AutoTable<BorderProblem> table{
    {"row-spans", is_large},
    {"per-sample"},
};

}  // namespace
}  // namespace pixelproof::auto_border
