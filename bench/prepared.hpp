// The host's part of a workload, which can be made while others are timed.
#pragma once

#include "bench/expected.hpp"
#include "bench/workload.hpp"

namespace pixelproof {

struct Prepared {
  explicit Prepared(const Workload& workload);

  Case test;
  /// The rest is only for a drawn workload.
  std::optional<Expected> expected;
  /// Small parts of the case, the smallest first. A variant that is slow on one need not be given the whole.
  std::vector<Case> probes;
};

}  // namespace pixelproof
