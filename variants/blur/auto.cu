#include "ops/auto_table.hpp"
#include "variants/blur/running_strip.cuh"

namespace pixelproof::auto_blur {
namespace {

/// A taller window's rows crowd other warps out of shared memory.
bool is_low(const BlurProblem& problem) { return problem.window.common.height <= 81; }

/// A halo that fills most of the widest strip leaves too few outputs.
bool leaves_outputs(const BlurProblem& problem) { return strip_halo(problem) <= 960; }

const AutoTable<BlurProblem> table{
    {"register-sum"},
    {"tensor-running-sum", is_low},
    {"packed-running-sum"},
    {"warp-running-sum"},
    {"warp-running-double"},
    {"running-double"},
    {"running-sum", leaves_outputs},
    {"separable"},
    {"naive"},
};

}  // namespace
}  // namespace pixelproof::auto_blur
