// An exhaustive sweep: every input of a space, through the public call of each exact variant that takes it.
#pragma once

#include "proptests/judge/input_spaces.hpp"

namespace pixelproof {

struct SweepSettings {
  Backend backend;
  std::vector<std::string> variants{};  ///< Globs. With none, the project's own.
  int threads = 1;                      ///< Each has a stream. The simulator takes only one.
  /// One part in this many has some of its answers checked by the rational reference.
  std::size_t parts_per_audit = 251;
};

struct SweepVerdict {
  std::string variant;
  std::uint64_t inputs = 0;
  std::string covered{};  ///< The settings that it was tried in.
  std::string failure{};  ///< Its first wrong output, after which it is tried no further.
};

/// A verdict for each variant that took some of the space. `progress` is told the share done, from 0 to 1.
std::vector<SweepVerdict> run_sweep(const InputSpace& space, const SweepSettings& settings,
                                    const std::function<void(double)>& progress);

}  // namespace pixelproof
