// Times several pieces of work against each other, in interleaved rounds, on Google Benchmark.
#pragma once

#include "bench/sampling.hpp"
#include "io/json.hpp"

namespace pixelproof {

struct Timed {
  std::string name;
  Stopwatch::Work work;
  bool on_host = false;
};

struct Effort {
  int rounds = 7;  ///< Slow work gets fewer.
  Round::Limits round{};
};

/// One row for each, in order: the median of its rounds, with their times, the noise and the clock.
std::vector<Json> time_interleaved(Stopwatch& stopwatch, const std::vector<Timed>& entries, bool cold,
                                   const Effort& effort = {});

}  // namespace pixelproof
