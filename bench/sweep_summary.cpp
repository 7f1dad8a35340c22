#include "bench/sweep_summary.hpp"

#include <algorithm>

#include "bench/sampling.hpp"

namespace pixelproof {
namespace {

/// The exact variants and the peers that beat `auto` by more than a tenth, the fastest first.
Json rows_ahead_of(const Json& ours, const Json& rows) {
  constexpr double tolerated_ratio = 1.1;
  std::vector<Json> ahead;
  for (const Json& row : rows) {
    const bool is_rival = row.at("role") == "peer" ||
                          (row.value("accuracy", "") == "exact" && row.value("check", "") == "exact");
    // Against its own choice, `auto` differs by noise alone.
    if (!is_rival || !row.contains("real_time") || row.contains("error_occurred") ||
        row.at("variant") == ours.at("chosen"))
      continue;
    const double ratio = ours.at("real_time").get<double>() / row.at("real_time").get<double>();
    if (ratio > tolerated_ratio)
      ahead.push_back({{"variant", row.at("variant")},
                       {"role", row.at("role")},
                       {"check", row.at("check")},
                       {"ratio", ratio}});
  }
  std::ranges::sort(ahead, std::greater(), [](const Json& each) { return each.at("ratio").get<double>(); });
  return ahead;
}

Json spread_of(const std::vector<double>& shares) {
  return {{"count", shares.size()},
          {"least", quantile(shares, 0)},
          {"lower_quartile", quantile(shares, 0.25)},
          {"median", quantile(shares, 0.5)},
          {"upper_quartile", quantile(shares, 0.75)},
          {"most", quantile(shares, 1)}};
}

}  // namespace

Json sweep_entry(const Json& rows, const GpuDescription& gpu) {
  constexpr double multiply_adds_per_clock = 128;  // Of one multiprocessor, in `f32`.
  const auto row_of = [&](const char* variant) -> const Json& {
    return *std::ranges::find_if(rows.get_ref<const Json::array_t&>(),
                                 [&](const Json& row) { return row.at("variant") == variant; });
  };
  const Json& ours = row_of("auto");
  const Json& drawn = ours.at("drawn");
  Json entry{{"workload", ours.at("workload")}, {"op", ours.at("op")}, {"again", drawn.at("again")}};
  for (const Json& row : rows) {
    if (row.contains("error_occurred") && row.at("role") != "peer")
      entry["errors"].push_back({{"variant", row.at("variant")}, {"message", row.at("error_message")}});
  }
  if (ours.contains("error_occurred")) return entry;

  const auto seconds_of = [](const Json& row) { return 1e-6 * row.at("real_time").get<double>(); };
  const Json& copy = row_of("copy");
  const double taps = drawn.at("taps").get<double>() * drawn.at("samples").get<double>();
  const double arithmetic =
      taps / (multiply_adds_per_clock * gpu.multiprocessors * 1e6 * copy.at("sm_mhz").get<double>());
  const double transfer = ours.at("bytes").get<double>() / gpu.peak_bytes_per_second;
  const char* copys_limit = 2 * transfer < seconds_of(copy) ? "launch" : "memory";
  entry.update({{"chosen", ours.at("chosen")},
                {"microseconds", ours.at("real_time")},
                {"bytes", ours.at("bytes")},
                {"share", seconds_of(copy) / seconds_of(ours)},
                {"taps", drawn.at("taps")},
                {"taps_per_second", taps / seconds_of(ours)},
                {"limit", arithmetic > seconds_of(copy) ? "arithmetic" : copys_limit},
                {"share_of_need", std::max(arithmetic, seconds_of(copy)) / seconds_of(ours)},
                {"behind", rows_ahead_of(ours, rows)}});
  return entry;
}

Json sweep_summary(std::vector<Json> entries) {
  std::ranges::sort(entries, {}, [](const Json& entry) {
    return std::pair(entry.value("share_of_need", 0.0), entry.value("workload", ""));
  });
  std::vector<double> all;
  std::map<std::string, std::vector<double>> by_operator;
  for (const Json& entry : entries) {
    if (!entry.contains("share")) continue;
    all.push_back(entry.at("share"));
    by_operator[entry.at("op")].push_back(all.back());
  }
  Json summary{{"workloads", entries}, {"operators", Json::object()}};
  if (!all.empty()) summary["shares"] = spread_of(all);
  for (const auto& [op, shares] : by_operator) summary["operators"][op] = spread_of(shares);
  return summary;
}

}  // namespace pixelproof
