#include "proptests/judge/sweeps.hpp"

#include <mutex>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/compare/compare.hpp"
#include "harness/selection.hpp"
#include "harness/stage.hpp"
#include "proptests/judge/sweep_stage.hpp"
#include "runtime/parallel.hpp"

namespace pixelproof {
namespace {

/// Puts whole numbers in order.
struct ShorterFirst {
  bool operator()(const std::string& one, const std::string& other) const {
    return one.size() != other.size() ? one.size() < other.size() : one < other;
  }
};

/// What one variant has been through.
struct Tally {
  VariantInfo variant;
  std::uint64_t inputs = 0;
  std::map<std::size_t, std::size_t> parts_by_setting{};
  std::map<std::string, std::set<std::string, ShorterFirst>> values{};
  bool met_a_limit = false;
  std::size_t failed_part = SIZE_MAX;
  std::string failure{};
};

std::string coverage_of(const Tally& tally, const InputSpace& space) {
  constexpr std::size_t most_listed = 6;
  std::vector<std::string> flags;
  flags.reserve(tally.values.size());
  for (const auto& [flag, values] : tally.values) {
    flags.push_back(values.size() <= most_listed ? fmt::format("{} {}", flag, fmt::join(values, "|"))
                                                 : fmt::format("{} values of {} from {} to {}", values.size(),
                                                               flag, *values.begin(), *values.rbegin()));
  }
  const auto finished = std::ranges::count_if(
      tally.parts_by_setting, [&](const auto& each) { return each.second == space.parts_per_setting; });
  std::string rest;
  if (std::cmp_less(finished, space.settings))
    rest = tally.met_a_limit ? "; the rest would take too long" : "; it does not take the rest";
  if (!tally.failure.empty()) rest = "; it stopped at a wrong output";
  return fmt::format("{} of {} settings ({}){}", finished, space.settings, fmt::join(flags, ", "), rest);
}

class Sweeper {
 public:
  Sweeper(const InputSpace& space, const SweepSettings& settings) : space_(space), settings_(settings) {
    if (std::ranges::count(settings.variants, "auto") != 0) tallies_.push_back({auto_info()});
    for (const RegisteredVariant* variant : variants(space.op, settings.backend)) {
      const VariantInfo& info = variant->info;
      const bool chosen =
          settings.variants.empty() ? info.role == Role::own : matches(settings.variants, info.name);
      if (chosen && info.accuracy == Accuracy::exact && !info.timed_only && info.contract == Contract{})
        tallies_.push_back({info});
    }
  }

  /// Several threads may call this, each with its own stage.
  void try_part(std::size_t index, SweepStage& stage) {
    const std::size_t setting = index / space_.parts_per_setting;
    const SweepPart part = space_.part(setting, index % space_.parts_per_setting);
    std::vector<Tally*> waiting = due(part, index);
    if (part.test) return try_case(*part.test, part, index, waiting);
    for (const SweepCall& call : part.calls) {
      stage.set(call);
      std::vector<Tally*> takers;
      std::vector<std::string> names;
      for (Tally* tally : std::exchange(waiting, {})) {
        const bool taken = stage.is_taken_by(tally->variant.name);
        (taken ? takers : waiting).push_back(tally);
        if (taken) names.push_back(tally->variant.name);
      }
      if (takers.empty()) continue;
      const std::vector<std::string> failures = stage.failures_of(names);
      if (index % settings_.parts_per_audit == 0) stage.audit(index);
      for (std::size_t each = 0; each < takers.size(); ++each)
        record(*takers[each], part, index, failures[each]);
    }
  }

  [[nodiscard]] std::vector<SweepVerdict> verdicts() const {
    std::vector<SweepVerdict> all;
    for (const Tally& tally : tallies_) {
      if (tally.inputs > 0)
        all.push_back({tally.variant.name, tally.inputs, coverage_of(tally, space_), tally.failure});
    }
    return all;
  }

 private:
  void try_case(const Case& test, const SweepPart& part, std::size_t index,
                const std::vector<Tally*>& waiting) {
    const std::vector<Answer> right = reference_answers(test);
    const OwnedStream stream(settings_.backend);
    Stage stage(test, stream.get(), 0xcd);
    for (Tally* tally : waiting) {
      stage.poison_outputs();
      try {
        stage.run({.variant = tally->variant.name});
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::not_accepted) throw;
        continue;
      }
      const auto mismatch = judge_case(test, right, stage.answers(), Accuracy::exact);
      record(*tally, part, index,
             mismatch ? fmt::format("with {}: {}", flags_text(test.flags), describe(*mismatch)) : "");
    }
  }

  void record(Tally& tally, const SweepPart& part, std::size_t index, const std::string& failure) {
    const std::scoped_lock lock(mutex_);
    tally.inputs += part.inputs;
    ++tally.parts_by_setting[index / space_.parts_per_setting];
    for (const auto& [flag, value] : part.setting) tally.values[flag].insert(value);
    if (failure.empty() || tally.failed_part < index) return;
    tally.failed_part = index;
    tally.failure = failure;
  }

  std::vector<Tally*> due(const SweepPart& part, std::size_t index) {
    const std::scoped_lock lock(mutex_);
    std::vector<Tally*> waiting;
    for (Tally& tally : tallies_) {
      const bool too_slow = part.is_too_slow && part.is_too_slow(tally.variant);
      tally.met_a_limit |= too_slow;
      if (!too_slow && index < tally.failed_part) waiting.push_back(&tally);
    }
    return waiting;
  }

  const InputSpace& space_;
  const SweepSettings& settings_;
  std::mutex mutex_;
  std::vector<Tally> tallies_;
};

}  // namespace

std::vector<SweepVerdict> run_sweep(const InputSpace& space, const SweepSettings& settings,
                                    const std::function<void(double)>& progress) {
  Sweeper sweeper(space, settings);
  const std::size_t parts = space.settings * space.parts_per_setting;
  std::atomic<std::size_t> next = 0;
  for_each_on_threads(settings.threads, settings.threads, [&](std::size_t /*thread*/) {
    try {
      SweepStage stage(space, settings.backend);
      for (std::size_t index = next++; index < parts; index = next++) {
        sweeper.try_part(index, stage);
        progress(static_cast<double>(index) / static_cast<double>(parts));
      }
    } catch (...) {
      next = parts;  // The other threads need not finish a sweep that has no verdict.
      throw;
    }
  });
  return sweeper.verdicts();
}

}  // namespace pixelproof
