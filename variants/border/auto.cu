#include <pixelproof/border.hpp>

#include "ops/auto_table.hpp"
#include "ops/sample_type.hpp"

namespace pixelproof::auto_border {
namespace {

/// While every sample can have a thread at once, the shorter code of `per-sample` ends sooner.
bool is_large(const BorderProblem& problem) { return problem.out.pixels * problem.out.channels > 1 << 17; }

/// A thread for each pixel keeps up longer, the more bytes each moves.
bool is_small(const BorderProblem& problem) {
  const Batch& out = problem.out;
  return out.pixels * out.planes_per_image() <=
         std::int64_t{50000} * (9 + out.plane_channels() * size_of(out.type));
}

const AutoTable<BorderProblem> table{
    {"small-grid", is_small},
    {"row-spans", is_large},
    {"per-sample"},
};

}  // namespace
}  // namespace pixelproof::auto_border
