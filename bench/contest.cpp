#include "bench/contest.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "bench/contestant.hpp"
#include "bench/sampling.hpp"
#include "bench/timing.hpp"
#include "harness/selection.hpp"
#include "runtime/device.hpp"
#include "runtime/module.hpp"

namespace pixelproof {
namespace {

/// Below this, the gaps between launches would be a large part of the time, so a graph replays the work.
constexpr std::int64_t small_bytes = 1 << 20;

/// Enough to tell a difference of 10%.
constexpr Effort brief_effort{5, {.fewest = 3, .most = 9, .precision = 0.01, .seconds = 0.001}};

/// Each input read once, but for the rows that no output needs, and each output written once.
std::int64_t least_traffic(const Case& test, double rows_read) {
  std::int64_t bytes = 0;
  for (std::size_t item = 0; item < test.items.size(); ++item) {
    for (const Image& input : test.items[item].inputs)
      bytes += std::llround(rows_read * static_cast<double>(input.byte_count()));
    bytes += test.output_shape(item).byte_count();
  }
  return bytes;
}

/// Everything about a drawn workload but its samples.
Json describe_drawn(const Drawn& drawn, const Case& test) {
  Json described = Case{test.op, test.flags, {}, test.placement};
  for (const char* key : {"op", "items"}) described.erase(key);
  std::int64_t samples = 0;
  for (std::size_t item = 0; item < test.items.size(); ++item) samples += test.output_shape(item).samples();
  for (const Image& input : test.items.front().inputs) {
    described["inputs"].push_back({{"type", name_of(input.type)},
                                   {"width", input.width},
                                   {"height", input.height},
                                   {"channels", input.channels}});
  }
  described.update({{"images", test.items.size()},
                    {"content", drawn.content},
                    {"again", drawn.again},
                    {"taps", drawn.demands.taps},
                    {"samples", samples}});
  return described;
}

class Contest {
 public:
  Contest(const Workload& workload, Prepared prepared, const BenchSettings& settings, Stopwatch& watch)
      : workload_(workload),
        settings_(settings),
        watch_(watch),
        gpu_(watch.describe()),
        arena_(std::move(prepared.test), std::move(prepared.expected), workload.baseline, watch),
        bytes_(least_traffic(arena_.test, workload.drawn ? workload.drawn->demands.rows_read : 1)),
        probes_(std::move(prepared.probes)) {
    for (const Case& probe : probes_) probe_stages_.emplace_back(probe, watch.stream(), Arena::poison);
  }

  Json run() {
    enter({auto_info(), &arena_});
    for (const RegisteredVariant* variant : variants(workload_.op, watch_.stream().backend)) {
      const VariantInfo& info = variant->info;
      if (settings_.variants.empty() && std::ranges::count(workload_.too_slow, info.name) != 0) {
        skip(info, "it would take minutes");
      } else if (is_wanted(info)) {
        enter_somehow({info, &arena_});
      }
    }
    for (const Visitor& visitor : settings_.visitors) enter_somehow({visitor.info, &arena_, &visitor});
    const Buffer from((bytes_ + 31) / 32 * 16, watch_.stream());
    const Buffer to(from.size(), watch_.stream());
    std::vector<Timed> entries{entry(
                                   "copy", [&] { watch_.copy_by_engine(to, from); }, true),
                               entry("copy", [&] { watch_.copy_by_kernel(to, from); }, true)};
    for (const Contestant& each : contestants_) {
      entries.push_back(entry(each.row_name(), work_of(each), each.capturable()));
      entries.back().on_host = each.visitor != nullptr && each.visitor->on_host;
    }
    std::vector<Json> timed =
        time_interleaved(watch_, entries, !settings_.warm, workload_.drawn ? brief_effort : Effort{});

    const bool engine_wins = timed[0].at("real_time") <= timed[1].at("real_time");
    Json rows = Json::array({timed[engine_wins ? 0 : 1]});
    rows[0].update({{"variant", "copy"},
                    {"role", "copy"},
                    {"chosen", engine_wins ? "cudaMemcpyAsync" : "vector kernel"}});
    for (std::size_t index = 0; index < contestants_.size(); ++index) {
      timed[index + 2].update(describe_after_timing(contestants_[index], timed[index + 2]));
      rows.push_back(timed[index + 2]);
    }
    for (const Json& row : out_early_) rows.push_back(row);
    for (Json& row : rows) finish(row);
    return rows;
  }

 private:
  [[nodiscard]] bool is_wanted(const VariantInfo& info) const {
    if (info.role == Role::user) return true;
    if (!settings_.variants.empty()) return matches(settings_.variants, info.name);
    // The sweep asks what `auto` should have picked, which is never an inexact variant.
    if (workload_.drawn && info.role == Role::own) return info.accuracy == Accuracy::exact;
    return info.role != Role::flawed;
  }

  void skip(const VariantInfo& info, const std::string& reason) {
    out_early_.push_back({{"name", workload_.name + "/" + Contestant{info, &arena_}.row_name()},
                          {"variant", info.name},
                          {"role", name_of(info.role)},
                          {"skipped", true},
                          {"check", "not run"},
                          {"note", reason}});
  }

  /// In the sweep, a variant that was not named gets no more time once it has plainly lost.
  [[nodiscard]] bool may_drop(const Contestant& contestant) const {
    return auto_seconds_ && settings_.variants.empty() && contestant.visitor == nullptr;
  }

  /// Whether a small part of the workload takes it longer than the whole takes `auto`.
  bool loses_on_a_probe(const std::string& variant) {
    constexpr double launch_seconds = 1e-4;
    arena_.stage.run({.variant = variant, .dry_run = true});  // Throws unless it takes the whole.
    return std::ranges::any_of(probe_stages_, [&](Stage& stage) {
      try {
        stage.run({.variant = variant, .dry_run = true});
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::not_accepted) throw;
        return false;
      }
      const auto is_slow = [&](bool hold) {
        return watch_.time([&] { stage.run({.variant = variant}); }, false, hold).seconds >
               *auto_seconds_ + launch_seconds;
      };
      return is_slow(false) && is_slow(true);  // The first run may also load its kernels.
    });
  }

  /// Takes one sample of a drawn workload, and makes a row of it if that is so slow that more would be
  /// wasted.
  bool ends_after_one_sample(Contestant& contestant) {
    constexpr double lost_ratio = 3;
    constexpr double slow_seconds = 0.02;
    const bool is_auto = contestant.info.name == "auto";
    if (!workload_.drawn || !(is_auto || may_drop(contestant))) return false;
    const Sample sample = watch_.time(work_of(contestant), !settings_.warm, true);
    if (is_auto) auto_seconds_ = sample.seconds;
    const bool has_lost = sample.seconds > lost_ratio * *auto_seconds_;
    if (!has_lost && sample.seconds < slow_seconds) return false;
    contestant.add_note("dropped after one slow sample");
    Json& row = out_early_.emplace_back(contestant.describe(std::nullopt));
    row.update({{"name", workload_.name + "/" + contestant.row_name()},
                {"real_time", 1e6 * sample.seconds},
                {"time_unit", "us"},
                {"rounds", {1e6 * sample.seconds}},
                {"samples", 1},
                {"noise", nullptr},
                {"held", sample.held}});
    return true;
  }

  /// Runs and checks a variant, unless it does not take the workload.
  bool enter(Contestant contestant) {
    const VariantInfo& info = contestant.info;
    try {
      if (contestant.visitor != nullptr) {
        const std::optional<Visitor::Entry> visit = contestant.visitor->prepare(contestant.arena->test);
        if (!visit) return false;
        contestant.visit = *visit;
      }
      if (may_drop(contestant) && loses_on_a_probe(info.name)) {
        skip(info, "a small part of the workload took it longer than the whole took auto");
        return true;
      }
      contestant.hashed_only = workload_.drawn && info.role == Role::peer && contestant.visitor == nullptr;
      contestant.check = contestant.try_out();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::not_accepted) return false;
      synchronize(watch_.stream());  // Throws if nothing more can run.
      out_early_.push_back({{"name", workload_.name + "/" + contestant.row_name()},
                            {"variant", info.name},
                            {"role", name_of(info.role)},
                            {"error_occurred", true},
                            {"error_message", error.what()}});
      return true;
    }
    contestant.scratch = Buffer(contestant.call.scratch_bytes, watch_.stream());
    if (!ends_after_one_sample(contestant)) contestants_.push_back(std::move(contestant));
    return true;
  }

  /// A peer that does not take the workload as it is gets the flags that it has for peers.
  void enter_somehow(Contestant contestant) {
    const VariantInfo& info = contestant.info;
    if (enter({info, contestant.arena, contestant.visitor}) || info.role != Role::peer ||
        workload_.for_peers.empty())
      return;
    if (!peers_arena_) {
      Case changed = arena_.test;
      for (const auto& [name, value] : workload_.for_peers) changed.flags[name] = value;
      peers_arena_.emplace(std::move(changed), std::nullopt, workload_.baseline, watch_);
    }
    contestant.add_note("with " + flags_text(workload_.for_peers));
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
    const Stopwatch::Work replay = capturable && bytes_ < small_bytes ? watch_.as_graph(work) : nullptr;
    return {workload_.name + "/" + name, replay ? replay : work};
  }

  Json describe_after_timing(Contestant& contestant, const Json& timed) {
    Json row = contestant.describe(contestant.try_out());
    constexpr double slowest_profiled_microseconds = 1e5;
    if (!contestant.capturable() || timed.at("real_time") > slowest_profiled_microseconds) return row;
    if (workload_.drawn && contestant.info.name != "auto") return row;
    for (const LaunchProfile& launch : watch_.profile(work_of(contestant))) {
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
    if (workload_.drawn) row["suite"] = "sweep";
    if (workload_.drawn && row.at("variant") == "auto")
      row["drawn"] = describe_drawn(*workload_.drawn, arena_.test);
    if (!row.contains("real_time")) return;
    const double seconds = 1e-6 * row.at("real_time").get<double>();
    row["bytes_per_second"] = static_cast<double>(bytes_) / seconds;
    if (is_impossibly_fast(bytes_, seconds, gpu_)) {
      row.update({{"error_occurred", true},
                  {"error_message", "the rate is above the memory's peak, so the measurement is wrong"}});
    }
  }

  const Workload& workload_;
  const BenchSettings& settings_;
  Stopwatch& watch_;
  GpuDescription gpu_;
  Arena arena_;
  std::optional<Arena> peers_arena_;
  std::int64_t bytes_;
  std::vector<Case> probes_;
  std::deque<Stage> probe_stages_;
  std::vector<Contestant> contestants_;
  std::vector<Json> out_early_;         ///< The rows of those that were skipped, failed or were dropped.
  std::optional<double> auto_seconds_;  ///< One sample, of a drawn workload.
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
  Stopwatch& watch = stopwatch();
  return run_contest(workload, Prepared(workload), settings, watch);
}

Json run_contest(const Workload& workload, Prepared prepared, const BenchSettings& settings,
                 Stopwatch& watch) {
  if (!workload.drawn) return Contest(workload, std::move(prepared), settings, watch).run();
  // One wrong answer should not cost the rest of a sweep.
  const Json drawn = describe_drawn(*workload.drawn, prepared.test);
  try {
    return Contest(workload, std::move(prepared), settings, watch).run();
  } catch (const Error& error) {
    try {
      synchronize(watch.stream());
    } catch (const Error&) {  // Nothing more can run.
      throw Error(error.kind(), workload.name + ": " + error.what());
    }
    return Json::array({{{"name", workload.name + "/auto"},
                         {"workload", workload.name},
                         {"op", workload.op},
                         {"suite", "sweep"},
                         {"drawn", drawn},
                         {"variant", "auto"},
                         {"role", name_of(Role::own)},
                         {"cold", !settings.warm},
                         {"error_occurred", true},
                         {"error_message", error.what()}}});
  }
}

}  // namespace pixelproof
