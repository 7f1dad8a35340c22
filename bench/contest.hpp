// One workload: every variant that takes it is checked, timed beside a copy, and checked again.
#pragma once

#include <optional>

#include "bench/stopwatch.hpp"
#include "bench/workload.hpp"
#include "io/json.hpp"

namespace pixelproof {

struct BenchSettings {
  std::vector<std::string> variants{};  ///< Globs. `auto` and the copy always run.
  bool warm = false;
};

/// Throws `unavailable`, with the reason, when there is no GPU.
Stopwatch& stopwatch();

/// Rows of Google Benchmark's JSON, one for each contestant, with the fields that docs/files.md lists.
Json run_contest(const Workload& workload, const BenchSettings& settings);

}  // namespace pixelproof
