#include "cli/verdicts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/findings.hpp"
#include "cli/junit.hpp"
#include "cli/source_lines.hpp"

namespace pixelproof::cli {
namespace {

/// `pass`, `fail`, `caught`, `missed`, `differs` (a peer's findings), `inconclusive` or `not run`.
std::string status_of(const Verdict& verdict, bool named) {
  if (!verdict.not_run.empty()) return "not run";
  if (verdict.findings.empty() && !verdict.shortfall().empty()) return "inconclusive";
  if (verdict.variant.role == Role::flawed && !named) return verdict.caught() ? "caught" : "missed";
  if (verdict.findings.empty()) return "pass";
  return verdict.variant.role == Role::peer && !named ? "differs" : "fail";
}

std::string advice_for(const Verdict& inconclusive) {
  const std::string widen = inconclusive.variant.aim.empty()
                                ? "give it an aim or a contract, or let it take more inputs"
                                : "check that its aim gives valid flags, or let it take more inputs";
  return inconclusive.out_of_time ? "give a longer --budget, " + widen : widen;
}

std::string summary_of(const Json& verdict) {
  const std::string status = verdict.at("status");
  if (status == "not run") return "not run: " + verdict.value("not_run", "");
  if (status == "inconclusive") return "inconclusive: " + verdict.value("inconclusive", "");
  if (status == "missed") return "MISSED: no finding of kind " + verdict.value("caught_by", "");
  Names kinds;
  for (const Json& finding : verdict.at("findings")) kinds.push_back(finding.at("kind"));
  std::map<std::string, int> counts;
  for (const Observation& each : verdict.at("observations").get<std::vector<Observation>>()) {
    if (each.kind == "race" && !each.is_note) ++counts[each.is_meant ? "meant race" : "race"];
  }
  std::string races;
  for (const auto& [what, count] : counts)
    races += fmt::format(" ({} {}{})", count, what, count == 1 ? "" : "s");
  return (kinds.empty() ? status
                        : fmt::format("{}: {}", status == "fail" ? "FAIL" : status, fmt::join(kinds, ", "))) +
         races;
}

}  // namespace

Json plain_verdict(const std::string& op, const std::string& role, const std::string& name,
                   std::uint64_t cases, const std::string& failure) {
  Json entry = describe_variant({.name = name});
  entry.update({{"op", op},
                {"role", role},
                {"cases", cases},
                {"status", failure.empty() ? "pass" : "fail"},
                {"failed", !failure.empty()},
                {"not_run", ""},
                {"inconclusive", ""},
                {"output_hash", ""},
                {"observations", Json::array()},
                {"findings", Json::array()}});
  if (!failure.empty())
    entry["findings"].push_back({{"kind", "wrong-value"},
                                 {"message", failure},
                                 {"case", ""},
                                 {"input", Json::array()},
                                 {"diagnosis", Json::array()}});
  return entry;
}

Json record_verdicts(const CampaignResult& result, bool named,
                     const std::optional<std::filesystem::path>& folder, const Names& kernel_files) {
  Json verdicts = Json::array();
  for (const Verdict& verdict : result.verdicts) {
    const std::string status = status_of(verdict, named);
    const bool inconclusive = status == "inconclusive";
    const bool may_fail = named || verdict.variant.role != Role::peer;
    Json entry = describe_variant(verdict.variant);
    entry.update({{"op", result.op},
                  {"cases", verdict.cases},
                  {"status", status},
                  {"failed", status == "fail" || status == "missed" || (inconclusive && may_fail)},
                  {"inconclusive", inconclusive ? verdict.shortfall() + "; " + advice_for(verdict) : ""},
                  {"not_run", verdict.not_run},
                  {"output_hash", fmt::format("{:016x}", verdict.output_hash)},
                  {"generator", generator_version},
                  {"observations", verdict.observations},
                  {"findings", Json::array()}});
    // A bare run catches every flawed variant, and should not litter the user's folder with them.
    const bool worth_saving = status == "fail" || status == "differs";
    for (const Finding& finding : verdict.findings) {
      entry["findings"].push_back(record_finding(finding, worth_saving ? folder : std::nullopt));
    }
    entry["sources"] = source_lines(entry, kernel_files);
    verdicts.push_back(entry);
  }
  for (const LawVerdict& law : result.laws) {
    verdicts.push_back(plain_verdict(result.op, "law", law.name, law.instances,
                                     law.broken_by.empty() ? "" : "it is broken by " + law.broken_by));
  }
  return verdicts;
}

Json record_verdicts(const InputSpace& space, const std::vector<SweepVerdict>& verdicts) {
  Json records = Json::array();
  for (const auto& [variant, inputs, covered, failure] : verdicts) {
    Json record = plain_verdict(space.op, "sweep", space.name + "/" + variant, inputs, failure);
    record.update({{"kernel", variant}, {"idea", space.inputs}, {"inputs", covered}});
    records.push_back(record);
  }
  return records;
}

void print_verdicts(const InputSpace& space, const Json& verdicts) {
  if (verdicts.empty()) return;
  fmt::print("\n{} {}: {}\n", space.op, space.name, space.inputs);
  std::vector<Names> table{{"variant", "inputs", "verdict", "covered"}};
  for (const Json& verdict : verdicts) {
    table.push_back(
        {verdict.at("kernel"), verdict.at("cases").dump(), summary_of(verdict), verdict.at("inputs")});
  }
  print_table(table);
  for (const Json& verdict : verdicts) {
    for (const Json& finding : verdict.at("findings"))
      print_finding(space.op + "/" + verdict.value("kernel", ""), finding);
  }
  std::fflush(stdout);
}

void print_verdicts(const CampaignResult& result, const Json& verdicts, bool named) {
  if (verdicts.empty()) return;
  Names classes;
  for (const auto& [name, count] : result.classes) classes.push_back(fmt::format("{} {}", name, count));
  fmt::print("\n{}\n", classes.empty() ? result.op
                                       : fmt::format("{}: {} cases ({})", result.op, result.cases,
                                                     fmt::join(classes, ", ")));
  std::vector<Names> table{{"variant", "claims", "cases", "verdict"}};
  for (const Json& verdict : verdicts) {
    const std::string claims =
        fmt::format("{}, {}", verdict.value("accuracy", ""), verdict.value("repeatability", ""));
    table.push_back({verdict.at("variant"), verdict.at("role") == "own" ? claims : verdict.value("role", ""),
                     fmt::format("{:5}", verdict.at("cases").get<std::uint64_t>()), summary_of(verdict)});
  }
  print_table(table);
  for (const Json& verdict : verdicts) {
    if (verdict.at("role") == "flawed" && !named) continue;
    if (const std::string contract = verdict.at("contract"); !contract.empty())
      fmt::print("\n{}/{}: checked only within its contract: {}\n", result.op, verdict.value("variant", ""),
                 contract);
    for (const Json& finding : verdict.at("findings"))
      print_finding(result.op + "/" + verdict.value("variant", ""), finding);
    print_observations(result.op + "/" + verdict.value("variant", ""), verdict.at("observations"));
  }
}

std::string junit_xml(const Json& verdicts) {
  std::vector<JunitCase> cases;
  for (const Json& verdict : verdicts) {
    JunitCase& test = cases.emplace_back(JunitCase{verdict.at("op"), verdict.at("variant")});
    if (verdict.at("status") == "not run") test.skipped = verdict.value("not_run", "");
    if (verdict.at("failed")) test.failure = summary_of(verdict);
    test.details = verdict.value("inconclusive", "");
    for (const Json& finding : verdict.at("findings")) test.details += finding_text(finding);
  }
  return junit_xml("pixelproof verify", cases);
}

}  // namespace pixelproof::cli
