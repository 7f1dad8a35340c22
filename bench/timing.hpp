// Times several pieces of work against each other, in interleaved rounds, on Google Benchmark.
#pragma once

#include "bench/stopwatch.hpp"
#include "io/json.hpp"

namespace pixelproof {

struct Timed {
  std::string name;
  Stopwatch::Work work;
  bool on_host = false;
};

/// One row for each, in order: the median of its rounds, with their times, the noise and the clock.
std::vector<Json> time_interleaved(Stopwatch& stopwatch, const std::vector<Timed>& entries, bool cold);

}  // namespace pixelproof
