#include <future>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/contest.hpp"
#include "cli/shared.hpp"
#include "harness/selection.hpp"
#include "harness/user_variants.hpp"
#include "io/files.hpp"

namespace pixelproof::cli {
namespace {

std::vector<Workload> choose_workloads(const BenchArguments& arguments) {
  const auto suite = parse_enum<Suite>(arguments.suite, "--suite");
  if (!arguments.inputs.files.empty()) {
    if (arguments.ops.size() != 1) refuse("--input needs exactly one operator");
    Inputs inputs = arguments.inputs;
    inputs.op = arguments.ops.front();
    return {{inputs.op + "-input", inputs.op, suite, [test = load_case(inputs).test] { return test; }}};
  }
  std::vector<Workload> chosen;
  for (const Operator* op : select_operators(arguments.ops)) {
    for (Workload& workload : workloads_of(op->name, suite)) {
      if (matches(arguments.workloads, workload.name)) chosen.push_back(std::move(workload));
    }
  }
  if (chosen.empty())
    refuse("--workload: nothing in the {} suite matches {}", arguments.suite,
           fmt::join(arguments.workloads, " or "));
  return chosen;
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

}  // namespace

int bench(const Common& common, const BenchArguments& arguments) {
  const std::vector<Workload> workloads = choose_workloads(arguments);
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

  Json all = Json::array();
  // The next workload's images are made while this one is timed.
  std::future<Case> upcoming = std::async(std::launch::async, workloads.front().make);
  for (std::size_t index = 0; index < workloads.size(); ++index) {
    Workload workload = workloads[index];
    Case test = upcoming.get();
    workload.make = [&] { return std::move(test); };
    if (index + 1 < workloads.size()) upcoming = std::async(std::launch::async, workloads[index + 1].make);
    const Json rows = run_contest(workload, {common.variants, arguments.warm});
    print_rows(rows);
    all.insert(all.end(), rows.begin(), rows.end());
  }
  if (!arguments.inputs.files.empty()) recommend(all);

  Json context = results_context(common, Backend::gpu);
  context.update(timing_context());
  if (!common.json.empty())
    write_document(common.json, results_schema, {{"context", context}, {"benchmarks", all}});
  const bool any_error = std::ranges::any_of(
      all, [](const Json& row) { return row.contains("error_occurred") && row.at("role") != "peer"; });
  return any_error ? status_finding : status_well;
}

}  // namespace pixelproof::cli
