#include "bench/timing.hpp"

#include <array>
#include <sstream>

#include <benchmark/benchmark.h>

namespace pixelproof {
namespace {

struct Tally {
  bool held = true;
  std::vector<double> round_microseconds{}, kept{}, hertz{};
};

/// Slow work gets fewer rounds, so that it costs seconds and not minutes.
int rounds_for(double seconds, int most) {
  if (seconds > 0.2) return 1;
  return seconds > 0.01 ? std::min(3, most) : most;
}

void interleave_repetitions() {
  static std::string program = "pixelproof";
  static std::string interleave = "--benchmark_enable_random_interleaving=true";
  std::array arguments{program.data(), interleave.data()};
  int count = arguments.size();
  benchmark::Initialize(&count, arguments.data());
}

/// Each repetition of a benchmark is one round, and reports the round's median.
void add_benchmark(Stopwatch& stopwatch, const Timed& entry, bool cold, const Effort& effort, Tally& tally) {
  const Sample warm_up = stopwatch.time(entry.work, false, false);
  const int rounds = rounds_for(warm_up.seconds, effort.rounds);
  // A second try, since the first may have waited for something that happens once, such as an allocation.
  const auto can_hold = [&] { return stopwatch.time(entry.work, false, true).held; };
  tally.held = false;
  for (int attempt = 0; attempt < 2 && !entry.on_host && !tally.held; ++attempt) tally.held = can_hold();
  const auto run_round = [&, cold](benchmark::State& state) {
    while (state.KeepRunning()) {
      Round round(effort.round);
      while (!round.finished()) round.add(stopwatch.time(entry.work, cold, tally.held));
      tally.held = round.held();
      const std::vector<double> kept = round.kept();
      state.SetIterationTime(median(kept));
      tally.round_microseconds.push_back(1e6 * median(kept));
      tally.kept.insert(tally.kept.end(), kept.begin(), kept.end());
      for (const Sample& sample : round.samples()) tally.hertz.push_back(sample.sm_hertz);
    }
  };
  benchmark::RegisterBenchmark(entry.name.c_str(), run_round)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(rounds)
      ->Unit(benchmark::kMicrosecond);
}

/// Writes each benchmark's median, or its one round.
class MedianReporter final : public benchmark::JSONReporter {
 public:
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.repetitions == 1 || run.aggregate_name == "median") JSONReporter::ReportRuns({run});
    }
  }
};

Json run_benchmarks() {
  std::stringstream text;
  MedianReporter reporter;
  reporter.SetOutputStream(&text);
  benchmark::RunSpecifiedBenchmarks(&reporter, ".");
  return Json::parse(text).at("benchmarks");
}

}  // namespace

std::vector<Json> time_interleaved(Stopwatch& stopwatch, const std::vector<Timed>& entries, bool cold,
                                   const Effort& effort) {
  interleave_repetitions();
  benchmark::ClearRegisteredBenchmarks();
  std::vector<Tally> tallies(entries.size());
  for (std::size_t index = 0; index < entries.size(); ++index)
    add_benchmark(stopwatch, entries[index], cold, effort, tallies[index]);

  std::vector<Json> rows(entries.size());
  for (Json& row : run_benchmarks()) {
    const std::size_t index = row.at("family_index");
    const Tally& tally = tallies.at(index);
    row["name"] = row["run_name"] = entries[index].name;
    row.update({{"rounds", tally.round_microseconds},
                {"samples", tally.kept.size()},
                {"throttled", tally.hertz.size() - tally.kept.size()},
                {"noise", tally.kept.size() > 1 ? Json(relative_noise(tally.kept)) : Json()},
                {"sm_mhz", median(tally.hertz) / 1e6},
                {"held", tally.held}});
    rows[index] = std::move(row);
  }
  return rows;
}

}  // namespace pixelproof
