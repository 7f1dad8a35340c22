#include "cli/sweep_tables.hpp"

#include <fmt/format.h>

#include "cli/shared.hpp"

namespace pixelproof::cli {
namespace {

std::string share_text(const Json& share) { return fmt::format("{:5.1f}%", 100 * share.get<double>()); }

void print_spreads(const Json& summary) {
  std::vector<Names> table{{"share of a copy", "workloads", "least", "25%", "median", "75%", "most"}};
  const auto add = [&](const std::string& name, const Json& spread) {
    Names& cells = table.emplace_back(Names{name, spread.at("count").dump()});
    for (const char* key : {"least", "lower_quartile", "median", "upper_quartile", "most"})
      cells.push_back(share_text(spread.at(key)));
  };
  for (const auto& each : summary.at("operators").items()) add(each.key(), each.value());
  add("all", summary.at("shares"));
  fmt::print("\n");
  print_table(table);
}

void print_worst(const Json& entries) {
  constexpr std::size_t most_shown = 15;
  std::vector<Names> table{{"workload", "auto", "of a copy", "of its need", "limit", "taps", "taps/s"}};
  std::string again;
  for (const Json& entry : entries) {
    if (!entry.contains("share") || table.size() > most_shown) continue;
    if (again.empty()) again = entry.at("again");
    const double taps = entry.at("taps");
    table.push_back({entry.at("workload"), entry.at("chosen"), share_text(entry.at("share")),
                     share_text(entry.at("share_of_need")), entry.at("limit"),
                     taps > 0 ? fmt::format("{:.4g}", taps) : "",
                     taps > 0 ? fmt::format("{:.2g}", entry.at("taps_per_second").get<double>()) : ""});
  }
  fmt::print("\nThe worst, against the time that their traffic or their taps need:\n");
  print_table(table);
  fmt::print("To time the first alone: {}\n", again);
}

void print_behind(const Json& entries) {
  std::vector<Names> table{{"workload", "auto", "time (us)", "behind", "by", "its result"}};
  for (const Json& entry : entries) {
    for (const Json& rival : entry.value("behind", Json::array())) {
      table.push_back({entry.at("workload"), entry.at("chosen"),
                       fmt::format("{:9.1f}", entry.at("microseconds").get<double>()),
                       (rival.at("role") == "peer" ? "peer " : "") + rival.value("variant", ""),
                       fmt::format("{:.0f}%", 100 * (rival.at("ratio").get<double>() - 1)),
                       rival.at("check")});
    }
  }
  fmt::print("\nWhere auto was more than 10% behind an exact variant or a peer{}\n",
             table.size() > 1 ? ":" : ": nowhere.");
  if (table.size() > 1) print_table(table);
}

}  // namespace

void print_sweep_entry(const Json& entry, std::size_t number, std::size_t count) {
  const std::string result = entry.contains("share")
                                 ? fmt::format("{} {:9.1f} us", share_text(entry.at("share")),
                                               entry.at("microseconds").get<double>())
                                 : "";
  fmt::print("{:4}/{} {:19}  {}: {}{}\n", number, count, result, entry.value("workload", ""),
             entry.value("chosen", "not timed"), entry.contains("errors") ? "; ERROR" : "");
  std::fflush(stdout);
}

void print_sweep_summary(const Json& summary) {
  const Json& entries = summary.at("workloads");
  if (summary.contains("shares")) {
    print_spreads(summary);
    print_worst(entries);
    print_behind(entries);
  }
  for (const Json& entry : entries) {
    for (const Json& error : entry.value("errors", Json::array()))
      fmt::print("ERROR: {}/{}: {}\n", entry.value("workload", ""), error.value("variant", ""),
                 error.value("message", ""));
  }
}

}  // namespace pixelproof::cli
