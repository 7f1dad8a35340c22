#include "bench/contest.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "bench/output_check.hpp"
#include "bench/sampling.hpp"
#include "bench/timing.hpp"
#include "harness/selection.hpp"
#include "runtime/device.hpp"
#include "runtime/hash.hpp"
#include "runtime/module.hpp"

namespace pixelproof {
namespace {

constexpr std::uint8_t poison = 0xcd;
/// Below this, the gaps between launches would be a large part of the time, so a graph replays the work.
constexpr std::int64_t small_bytes = 1 << 20;

/// Each input read once, and each output written once.
std::int64_t least_traffic(const Case& test) {
  std::int64_t bytes = 0;
  for (std::size_t item = 0; item < test.items.size(); ++item) {
    for (const Image& input : test.items[item].inputs) bytes += input.byte_count();
    bytes += test.output_shape(item).byte_count();
  }
  return bytes;
}

/// A case on the device, with the means to judge its output.
struct Arena {
  Arena(Case made, std::string_view baseline)
      : test(std::move(made)),
        stage(test, stopwatch().stream(), poison),
        check(test, stage, stopwatch(), baseline) {}

  Case test;
  Stage stage;
  OutputCheck check;
};

struct Contestant {
  VariantInfo info;
  Arena* arena;
  const Visitor* visitor = nullptr;
  Visitor::Entry visit{};
  Buffer scratch{};
  CallInfo call{};
  OutputCheck::Result check{};
  std::vector<Answer> first_answers{};  ///< A visitor's.

  [[nodiscard]] std::string row_name() const { return (info.role == Role::peer ? "peer-" : "") + info.name; }
  /// What another library would do inside a capture is not documented.
  [[nodiscard]] bool capturable() const { return info.role != Role::peer && visitor == nullptr; }
  /// Peers claim nothing of their own, so all are held to the one bound.
  [[nodiscard]] Accuracy standard() const {
    return info.role == Role::peer ? Accuracy::bounded : info.accuracy;
  }

  /// Runs it once, and judges the output.
  OutputCheck::Result try_out() {
    if (visitor != nullptr) {
      visit.work();
      call.variant = visitor->info.name;
      if (first_answers.empty()) return arena->check.judge(first_answers = visit.answers(), standard());
      const std::vector<Answer> answers = visit.answers();
      return answers == first_answers ? check : arena->check.judge(answers, standard());
    }
    arena->stage.poison_outputs();
    call = arena->stage.run({.variant = info.name, .scratch = {scratch.data(), scratch.size()}});
    if (!info.timed_only) return arena->check.judge(standard());
    // It was given another task than the workload, so the workload's answer says nothing of it.
    std::uint64_t hash = 0;
    for (const Buffer* buffer : arena->stage.output_buffers()) hash = fold(hash, stopwatch().hash(*buffer));
    return {hash};
  }
};

class Contest {
 public:
  Contest(const Workload& workload, const BenchSettings& settings)
      : workload_(workload),
        settings_(settings),
        arena_(workload.make(), workload.baseline),
        bytes_(least_traffic(arena_.test)) {}

  Json run() {
    enter({auto_info(), &arena_});
    for (const RegisteredVariant* variant : variants(workload_.op, Backend::gpu)) {
      const bool wanted = settings_.variants.empty() ? variant->info.role != Role::flawed
                                                     : variant->info.role == Role::user ||
                                                           matches(settings_.variants, variant->info.name);
      if (settings_.variants.empty() && std::ranges::count(workload_.too_slow, variant->info.name) != 0) {
        untimed_.push_back({{"name", workload_.name + "/" + variant->info.name},
                            {"variant", variant->info.name},
                            {"role", name_of(variant->info.role)},
                            {"skipped", true},
                            {"check", "not run"},
                            {"note", "it would take minutes"}});
        continue;
      }
      if (wanted) enter_somehow({variant->info, &arena_});
    }
    for (const Visitor& visitor : settings_.visitors) enter_somehow({visitor.info, &arena_, &visitor});
    const Buffer from((bytes_ + 31) / 32 * 16, stopwatch().stream());
    const Buffer to(from.size(), stopwatch().stream());
    std::vector<Timed> entries{entry(
                                   "copy", [&] { stopwatch().copy_by_engine(to, from); }, true),
                               entry("copy", [&] { stopwatch().copy_by_kernel(to, from); }, true)};
    for (const Contestant& each : contestants_) {
      entries.push_back(entry(each.row_name(), work_of(each), each.capturable()));
      entries.back().on_host = each.visitor != nullptr && each.visitor->on_host;
    }
    std::vector<Json> timed = time_interleaved(stopwatch(), entries, !settings_.warm);

    const bool engine_wins = timed[0].at("real_time") <= timed[1].at("real_time");
    Json rows = Json::array({timed[engine_wins ? 0 : 1]});
    rows[0].update({{"variant", "copy"},
                    {"role", "copy"},
                    {"chosen", engine_wins ? "cudaMemcpyAsync" : "vector kernel"}});
    for (std::size_t index = 0; index < contestants_.size(); ++index) {
      timed[index + 2].update(describe_after_timing(contestants_[index], timed[index + 2]));
      rows.push_back(timed[index + 2]);
    }
    for (const Json& failure : untimed_) rows.push_back(failure);
    for (Json& row : rows) finish(row);
    return rows;
  }

 private:
  /// Runs and checks a variant, unless it does not take the workload.
  bool enter(Contestant contestant) {
    const VariantInfo& info = contestant.info;
    try {
      if (contestant.visitor != nullptr) {
        const std::optional<Visitor::Entry> visit = contestant.visitor->prepare(contestant.arena->test);
        if (!visit) return false;
        contestant.visit = *visit;
      }
      contestant.check = contestant.try_out();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::not_accepted) return false;
      synchronize(stopwatch().stream());  // Throws if nothing more can run.
      untimed_.push_back({{"name", workload_.name + "/" + contestant.row_name()},
                          {"variant", info.name},
                          {"role", name_of(info.role)},
                          {"error_occurred", true},
                          {"error_message", error.what()}});
      return true;
    }
    contestant.scratch = Buffer(contestant.call.scratch_bytes, stopwatch().stream());
    contestants_.push_back(std::move(contestant));
    return true;
  }

  /// A peer that does not take the workload as it is gets the flags that it has for peers.
  void enter_somehow(Contestant contestant) {
    VariantInfo& info = contestant.info;
    if (enter({info, contestant.arena, contestant.visitor}) || info.role != Role::peer ||
        workload_.for_peers.empty())
      return;
    if (!peers_arena_) {
      Case changed = arena_.test;
      for (const auto& [name, value] : workload_.for_peers) changed.flags[name] = value;
      peers_arena_.emplace(std::move(changed), workload_.baseline);
    }
    info.note += (info.note.empty() ? "with " : "; with ") + flags_text(workload_.for_peers);
    contestant.arena = &*peers_arena_;
    enter(std::move(contestant));
  }

  static Stopwatch::Work work_of(const Contestant& contestant) {
    if (contestant.visitor != nullptr) return contestant.visit.work;
    return [&] {
      contestant.arena->stage.run({.variant = contestant.info.name,
                                   .scratch = {contestant.scratch.data(), contestant.scratch.size()}});
    };
  }

  Timed entry(const std::string& name, const Stopwatch::Work& work, bool capturable) const {
    const Stopwatch::Work replay = capturable && bytes_ < small_bytes ? stopwatch().as_graph(work) : nullptr;
    return {workload_.name + "/" + name, replay ? replay : work};
  }

  static Json describe_after_timing(Contestant& contestant, const Json& timed) {
    const VariantInfo& info = contestant.info;
    const OutputCheck::Result again = contestant.try_out();
    const OutputCheck::Result& worse = contestant.check.keeps_claim ? again : contestant.check;
    const bool repeated = again.hash == contestant.check.hash;
    Json row{{"variant", info.name},
             {"role", name_of(info.role)},
             {"accuracy", name_of(info.accuracy)},
             {"repeatability", name_of(info.repeatability)},
             {"library", info.library},
             {"note", info.note},
             {"chosen", contestant.call.variant},
             {"scratch_bytes", contestant.call.scratch_bytes},
             {"output_hash", fmt::format("{:016x}", again.hash)},
             {"repeated", repeated},
             {"check", info.timed_only ? "not judged" : "exact"}};
    if (worse.difference) {
      row.update({{"check", worse.keeps_claim ? "bounded" : "wrong"},
                  {"difference", describe(*worse.difference)},
                  {"worst_error", worse.difference->worst},
                  {"error_unit", worse.difference->unit}});
    }
    // A peer's wrong answer is a result to publish. Anyone else's is an error.
    if (info.role != Role::peer &&
        (!worse.keeps_claim || (!repeated && info.repeatability == Repeatability::bitwise))) {
      row.update({{"check", "wrong"},
                  {"error_occurred", true},
                  {"error_message", row.value("difference", "two runs gave different bits")}});
    }
    constexpr double slowest_profiled_microseconds = 1e5;
    if (!contestant.capturable() || timed.at("real_time") > slowest_profiled_microseconds) return row;
    for (const LaunchProfile& launch : stopwatch().profile(work_of(contestant))) {
      row["launches"].push_back({{"name", launch.name},
                                 {"microseconds", 1e6 * launch.seconds},
                                 {"registers", launch.registers},
                                 {"shared_bytes", launch.shared_bytes},
                                 {"occupancy", launch.occupancy}});
    }
    return row;
  }

  void finish(Json& row) const {
    row.update(
        {{"workload", workload_.name}, {"op", workload_.op}, {"bytes", bytes_}, {"cold", !settings_.warm}});
    if (const Sweep& sweep = workload_.sweep; !sweep.curve.empty())
      row["sweep"] = {{"curve", sweep.curve}, {"axis", sweep.axis}, {"at", sweep.at}};
    if (!row.contains("real_time")) return;
    const double seconds = 1e-6 * row.at("real_time").get<double>();
    row["bytes_per_second"] = static_cast<double>(bytes_) / seconds;
    static const GpuDescription gpu = stopwatch().describe();
    if (is_impossibly_fast(bytes_, seconds, gpu)) {
      row.update({{"error_occurred", true},
                  {"error_message", "the rate is above the memory's peak, so the measurement is wrong"}});
    }
  }

  const Workload& workload_;
  const BenchSettings& settings_;
  Arena arena_;
  std::optional<Arena> peers_arena_;
  std::int64_t bytes_;
  std::vector<Contestant> contestants_;
  std::vector<Json> untimed_;
};

}  // namespace

Stopwatch& stopwatch() {
  device(Backend::gpu);  // Says why, when there is no GPU.
  static Stopwatch* const opened = reinterpret_cast<Stopwatch* (*)()>(
      load_entry_point(module_folder() / "libpixelproof-stopwatch.so", "pixelproof_open_stopwatch"))();
  return *opened;
}

Json timing_context() {
  const GpuDescription gpu = stopwatch().describe();
  const auto version = [](int number) { return fmt::format("{}.{}", number / 1000, number % 1000 / 10); };
  return {{"device", gpu.name},
          {"driver_cuda", version(gpu.driver)},
          {"toolkit", version(gpu.toolkit)},
          {"multiprocessors", gpu.multiprocessors},
          {"peak_bytes_per_second", gpu.peak_bytes_per_second}};
}

Json run_contest(const Workload& workload, const BenchSettings& settings) {
  return Contest(workload, settings).run();
}

}  // namespace pixelproof
