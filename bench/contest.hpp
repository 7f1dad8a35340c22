// One workload: every variant that takes it is checked, timed beside a copy, and checked again.
#pragma once

#include <optional>

#include "bench/prepared.hpp"
#include "bench/stopwatch.hpp"
#include "io/json.hpp"

namespace pixelproof {

/// A contestant that is no registered variant, such as a Python function.
struct Visitor {
  struct Entry {
    Stopwatch::Work work;
    std::function<std::vector<Answer>()> answers;  ///< Of the last run.
  };

  VariantInfo info;
  bool on_host;  ///< It computes on the CPU, so holding the stream would hide its time.
  /// Nothing, when it does not take the case. Its functions throw `Error` when they fail.
  std::function<std::optional<Entry>(const Case&)> prepare;
};

struct BenchSettings {
  std::vector<std::string> variants{};  ///< Globs. `auto` and the copy always run.
  bool warm = false;
  std::vector<Visitor> visitors{};
};

/// Throws `unavailable`, with the reason, when there is no GPU.
Stopwatch& stopwatch();

/// What a results file says of the GPU that it was timed on.
Json timing_context();

/// Rows of Google Benchmark's JSON, one for each contestant, with the fields that docs/files.md lists.
Json run_contest(const Workload& workload, const BenchSettings& settings);
/// Likewise, on the back end of the stopwatch's stream.
Json run_contest(const Workload& workload, Prepared prepared, const BenchSettings& settings,
                 Stopwatch& watch);

}  // namespace pixelproof
