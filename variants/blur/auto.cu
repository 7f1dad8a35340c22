#include "ops/auto_table.hpp"
#include "variants/blur/packed_strip.cuh"

namespace pixelproof::auto_blur {
namespace {

int64_t samples_of(const BlurProblem& problem) { return problem.in.pixels * problem.in.channels; }

int64_t row_bytes_of(const BlurProblem& problem) {
  return int64_t{problem.in.widest} * problem.in.plane_channels() * size_of(problem.in.type);
}

/// Whether strips of `bytes` have outputs in three quarters of their lanes.
bool fills_strips(const BlurProblem& problem, int bytes) {
  return 4 * row_bytes_of(problem) >= 3 * ceil_div(row_bytes_of(problem), bytes) * bytes;
}

/// Up to here, the length of a kernel counts for more than its work.
bool is_small(const BlurProblem& problem) { return samples_of(problem) <= 500'000; }

bool suits_registers(const BlurProblem& problem) { return fills_strips(problem, warp_size * vector_bytes); }

/// A tall window's rows crowd other warps out of shared memory. `running-sum` has a thread for each sample,
/// so it gains with their size, and loses nothing to narrow or unaligned rows.
bool suits_tensor_cores(const BlurProblem& problem) {
  const bool aligned = lesser(problem.in.alignment, problem.out.alignment) == vector_bytes;
  const int height = problem.window.common.height;
  if (problem.in.type == Type::u8)
    return height <= (aligned ? 81 : 71) && row_bytes_of(problem) >= (aligned ? 64 : 128);
  if (problem.in.type == Type::u16 && height <= 17 && row_bytes_of(problem) >= 2048) return true;
  return height <= 33 && (samples_of(problem) <= 4'000'000 || (aligned && fills_strips(problem, 256)));
}

/// One warp's strip must be mostly outputs, and much taller than the window in a batch that fills the GPU.
bool suits_one_warp(const BlurProblem& problem) {
  return problem.in.alignment == vector_bytes && halo_lanes(problem) <= 10 &&
         samples_of(problem) / problem.window.common.height >= 600'000;
}

const AutoTable<BlurProblem> table{
    {"single-step", is_small},
    {"register-sum", suits_registers},
    {"tensor-running-sum", suits_tensor_cores},
    {"packed-running-sum", suits_one_warp},
    {"interval-sum"},
    {"running-double"},
    {"running-sum"},
    {"naive"},
};

}  // namespace
}  // namespace pixelproof::auto_blur
