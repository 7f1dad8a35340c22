// An exhaustive sweep: a kernel that runs a fast variant's arithmetic beside the plain form on every input.
#pragma once

#include <cstdint>

namespace pixelproof {

struct SweepTally {
  unsigned long long checked, wrong;
  unsigned long long first_wrong;  ///< The least index that failed; all ones when none did.
};

/// Sweeps register as variants of this problem, named `<operator>/<what>`.
struct SweepProblem {
  static constexpr const char* op = "sweep";
  std::uint64_t stride;  ///< 1 tries every input.
  SweepTally* tally;     ///< In device memory.
};

}  // namespace pixelproof
