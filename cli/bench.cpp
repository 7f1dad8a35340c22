#include <deque>
#include <future>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/contest.hpp"
#include "bench/draw.hpp"
#include "bench/sweep.hpp"
#include "bench/sweep_summary.hpp"
#include "cli/shared.hpp"
#include "cli/sweep_tables.hpp"
#include "harness/selection.hpp"
#include "harness/user_variants.hpp"
#include "io/files.hpp"

namespace pixelproof::cli {
namespace {

constexpr int default_sweep_count = 120;

/// Nothing, for any other suite.
std::optional<std::uint64_t> sweep_seed(const BenchArguments& arguments) {
  parse_choice(arguments.suite, words("quick", "headline", "full", "sweep"), "--suite");
  if (arguments.suite != "sweep") {
    if (arguments.seed || arguments.count)
      refuse("{} needs --suite sweep", arguments.seed ? "--seed" : "--count");
    return std::nullopt;
  }
  if (!arguments.inputs.files.empty()) refuse("--input cannot go with --suite sweep, which draws its inputs");
  return choose_seed(arguments.seed.value_or("1"));
}

std::vector<Workload> choose_workloads(const BenchArguments& arguments, std::optional<std::uint64_t> seed) {
  if (!arguments.inputs.files.empty()) {
    if (arguments.ops.size() != 1) refuse("--input needs exactly one operator");
    Inputs inputs = arguments.inputs;
    inputs.op = arguments.ops.front();
    return {
        {inputs.op + "-input", inputs.op, Suite::quick, [test = load_case(inputs).test] { return test; }}};
  }
  const std::vector<const Operator*> ops = select_operators(arguments.ops);
  std::vector<Workload> chosen;
  if (seed) {
    chosen = sweep_workloads(ops, *seed, arguments.count.value_or(default_sweep_count));
    if (chosen.empty()) refuse("--suite sweep: {} has no draw", ops.front()->name);
  } else {
    for (const Operator* op : ops)
      std::ranges::move(workloads_of(op->name, parse_enum<Suite>(arguments.suite, "--suite")),
                        std::back_inserter(chosen));
  }
  std::erase_if(chosen, [&](const Workload& each) { return !matches(arguments.workloads, each.name); });
  if (chosen.empty())
    refuse("--workload: nothing in the {} suite matches {}", arguments.suite,
           fmt::join(arguments.workloads, " or "));
  return chosen;
}

/// Calls `take` with each workload's rows. Up to `ahead` of the next ones are prepared meanwhile.
void time_each(const std::vector<Workload>& workloads, const BenchSettings& settings, std::size_t ahead,
               const std::function<void(const Json&)>& take) {
  std::deque<std::future<Prepared>> upcoming;
  auto next = workloads.begin();
  const auto prepare_more = [&] {
    for (; next != workloads.end() && upcoming.size() < ahead; ++next)
      upcoming.push_back(std::async(std::launch::async, [next] { return Prepared(*next); }));
  };
  prepare_more();
  for (const Workload& workload : workloads) {
    Prepared prepared = upcoming.front().get();
    upcoming.pop_front();
    prepare_more();
    take(run_contest(workload, std::move(prepared), settings, stopwatch()));
  }
}

void print_rows(const Json& rows) {
  const double copy = rows.front().at("real_time");
  std::vector<Names> table{{rows.front().at("workload"), "time (us)", "noise", "of a copy", "result"}};
  for (const Json& row : rows) {
    const std::string name = row.at("variant");
    Names cells{
        name == row.value("chosen", name) ? name : fmt::format("{} ({})", name, row.value("chosen", "")), "",
        "", "", row.value("check", "")};
    if (row.contains("real_time")) {
      const double time = row.at("real_time");
      cells[1] = fmt::format("{:9.1f}", time);
      cells[2] =
          row.at("noise").is_null() ? "" : fmt::format("{:4.1f}%", 100 * row.at("noise").get<double>());
      cells[3] = fmt::format("{:8.1f}%", 100 * copy / time);
    }
    if (cells[4] == "wrong") cells[4] = "WRONG: " + row.value("difference", "");
    if (!row.value("repeated", true)) cells[4] += "; differs between runs";
    if (!row.value("held", true)) cells[4] += "; not held, so the host's time is in it";
    if (!row.value("note", "").empty()) cells[4] += "; " + row.value("note", "");
    if (row.contains("error_message")) cells[4] = "ERROR: " + row.value("error_message", "");
    table.push_back(cells);
  }
  fmt::print("\n");
  print_table(table);
  std::fflush(stdout);
}

void recommend(const Json& rows) {
  const Json* best = nullptr;
  for (const Json& row : rows) {
    const bool sound = row.value("check", "") == "exact" && row.value("accuracy", "") == "exact" &&
                       (row.at("role") == "own" || row.at("role") == "user") &&
                       !row.contains("error_occurred");
    if (sound && row.at("variant") != "auto" &&
        (best == nullptr || row.at("real_time") < best->at("real_time")))
      best = &row;
  }
  if (best != nullptr)
    fmt::print("\nThe fastest exact variant for this input is {}; auto picks {}.\n",
               best->value("variant", ""), rows[1].value("chosen", ""));
}

/// The body of a results file.
Json time_suite(const std::vector<Workload>& workloads, const BenchSettings& settings) {
  Json all = Json::array();
  time_each(workloads, settings, 1, [&](const Json& rows) {
    print_rows(rows);
    all.insert(all.end(), rows.begin(), rows.end());
  });
  return {{"benchmarks", all}};
}

/// Likewise. With `in_full`, every row is printed.
Json time_sweep(const std::vector<Workload>& workloads, const BenchSettings& settings, bool in_full) {
  const GpuDescription gpu = stopwatch().describe();
  const std::size_t ahead = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  Json all = Json::array();
  std::vector<Json> entries;
  time_each(workloads, settings, ahead, [&](const Json& rows) {
    entries.push_back(sweep_entry(rows, gpu));
    print_sweep_entry(entries.back(), entries.size(), workloads.size());
    if (in_full && entries.back().contains("share")) print_rows(rows);
    all.insert(all.end(), rows.begin(), rows.end());
  });
  const Json summary = sweep_summary(std::move(entries));
  print_sweep_summary(summary);
  return {{"benchmarks", all}, {"sweep", summary}};
}

}  // namespace

int bench(const Common& common, const BenchArguments& arguments) {
  const std::optional<std::uint64_t> seed = sweep_seed(arguments);
  const std::vector<Workload> workloads = choose_workloads(arguments, seed);
  if (!common.json.empty()) require_writable(common.json);
  if (!common.backend.empty() && choose_backend(common) == Backend::sim) {
    throw Error(ErrorKind::unavailable,
                "bench needs a GPU: the simulator's times say nothing about a kernel's");
  }
  stopwatch();
  load_kernels(common.kernels, Backend::gpu);
  require_matches(common.variants, select_operators(arguments.ops), Backend::gpu, {"auto"});
  fmt::print("back end: {}\n", describe_backend(common, Backend::gpu));
  for (const std::string& failure : load_failures(Backend::gpu)) fmt::print("not run: {}\n", failure);

  if (seed) {
    fmt::print("seed: {}\n", *seed);
    for (const Operator* op : select_operators(arguments.ops)) {
      if (draw_of(op->name) == nullptr) fmt::print("not run: {} has no draw\n", op->name);
    }
  }

  const BenchSettings settings{common.variants, arguments.warm};
  Json results =
      seed ? time_sweep(workloads, settings, !arguments.workloads.empty()) : time_suite(workloads, settings);
  results["context"] = results_context(common, Backend::gpu);
  results["context"].update(timing_context());
  if (seed) results["context"]["seed"] = *seed;
  const Json& all = results.at("benchmarks");
  if (!arguments.inputs.files.empty()) recommend(all);
  if (!common.json.empty()) write_document(common.json, results_schema, results);
  const bool any_error = std::ranges::any_of(
      all, [](const Json& row) { return row.contains("error_occurred") && row.at("role") != "peer"; });
  return any_error ? status_finding : status_well;
}

}  // namespace pixelproof::cli
