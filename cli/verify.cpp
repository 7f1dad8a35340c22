#include <atomic>
#include <thread>

#include <fmt/format.h>

#include "bench/large.hpp"
#include "cli/progress.hpp"
#include "cli/verdicts.hpp"
#include "harness/selection.hpp"
#include "io/files.hpp"
#include "proptests/judge/sweeps.hpp"

namespace pixelproof::cli {
namespace {

constexpr int default_cases = 100;
constexpr int unlimited_cases = 100000000;
constexpr int sweep_threads = 8;  ///< One blur with a tall window fills only part of a GPU.

/// Operators run side by side, each with a worker of its own. With `threads`, each is shared among them
/// instead.
std::vector<CampaignResult> run_campaigns(const std::vector<const Operator*>& ops, CampaignSettings settings,
                                          std::optional<int> threads) {
  const std::size_t shards = threads.value_or(1);
  const std::size_t jobs = ops.size() * shards;
  // Twice the cores, so that the slowest operator does not start last and then run alone.
  const std::size_t lanes =
      threads ? shards : std::clamp<std::size_t>(2 * std::thread::hardware_concurrency(), 1, jobs);
  const std::size_t turns = (jobs + lanes - 1) / lanes;
  if (settings.budget) *settings.budget /= static_cast<double>(turns);
  std::vector<CampaignResult> parts(jobs);
  run_side_by_side(jobs, lanes, [&](std::size_t job, std::atomic<double>& done) {
    CampaignSettings own = settings;
    if (threads) own.shard = Shard{static_cast<int>(job / ops.size()), *threads};
    parts[job] = run_campaign(*ops[job % ops.size()], own, [&](double share) { done = share; });
  });
  for (std::size_t job = ops.size(); job < jobs; ++job) parts[job % ops.size()].merge(parts[job]);
  parts.resize(ops.size());
  return parts;
}

Json run_sweeps(const std::vector<const Operator*>& ops, const SweepSettings& settings) {
  if (settings.backend != Backend::gpu)
    throw Error(ErrorKind::unavailable, "--exhaustive needs a GPU: the simulator would take weeks");
  Json all = Json::array();
  for (const InputSpace& space : input_spaces({})) {
    if (std::ranges::count(ops, &find_operator(space.op)) == 0) continue;
    std::vector<SweepVerdict> verdicts;
    run_side_by_side(1, 1, [&](std::size_t /*job*/, std::atomic<double>& done) {
      verdicts = run_sweep(space, settings, [&](double share) { done = share; });
    });
    const Json records = record_verdicts(space, verdicts);
    print_verdicts(space, records);
    all.insert(all.end(), records.begin(), records.end());
  }
  if (all.empty()) refuse("--exhaustive: no chosen variant is exact and takes inputs that can be counted");
  for (const std::string& glob : settings.variants) {
    const auto is_named = [&](const Json& each) { return matches({glob}, each.at("kernel")); };
    if (std::ranges::none_of(all, is_named))
      refuse("--exhaustive: '{}' is not exact, has a contract, or takes no inputs that can be counted", glob);
  }
  return all;
}

Json run_large(const std::vector<const Operator*>& ops, Backend backend, int threads) {
  if (backend != Backend::gpu)
    throw Error(ErrorKind::unavailable, "--large needs a GPU: the simulator would take days");
  std::vector<std::vector<LargeVerdict>> results(ops.size());
  run_side_by_side(ops.size(), threads, [&](std::size_t job, std::atomic<double>& /*done*/) {
    results[job] = verify_large(*ops[job], backend);
  });
  Json all = Json::array();
  for (std::size_t job = 0; job < ops.size(); ++job) {
    const std::string& op = ops[job]->name;
    Json verdicts = Json::array();
    for (const auto& [name, failure] : results[job])
      verdicts.push_back(plain_verdict(op, "size", name, 1, failure));
    print_verdicts({op}, verdicts, false);
    all.insert(all.end(), verdicts.begin(), verdicts.end());
  }
  return all;
}

/// Prints the last line, and gives the exit status.
int conclude(const Json& verdicts) {
  const auto count = [&](const char* key, const Json& value) {
    return std::ranges::count_if(verdicts, [&](const Json& each) { return each.at(key) == value; });
  };
  const auto failed = std::ranges::count_if(verdicts, [](const Json& each) {
    return each.at("failed") == true && each.at("status") != "inconclusive";
  });
  if (count("cases", 0) == std::ssize(verdicts))
    refuse("nothing was checked: no chosen variant took any case; if yours takes few inputs, give it an aim");
  const auto not_run = count("status", "not run");
  const auto inconclusive = count("status", "inconclusive");
  fmt::print("\n{} checked, {} failed, {} not run{}\n", std::ssize(verdicts) - not_run - inconclusive, failed,
             not_run, inconclusive > 0 ? fmt::format(", {} inconclusive", inconclusive) : "");
  return count("failed", true) > 0 ? status_finding : status_well;
}

}  // namespace

int verify(const Common& given, const VerifyArguments& arguments) {
  const std::vector<const Operator*> ops = select_operators(arguments.ops);
  if (arguments.large && !(given.variants.empty() && given.kernels.files.empty()))
    refuse("--large tries auto, so it takes no --variant or --kernel");
  const Common common = with_kernels(given, ops, choose_backend(given));
  CampaignSettings settings{
      .backend = choose_backend(common),
      .seed = choose_seed(arguments.seed),
      .cases = arguments.cases.value_or(arguments.budget.empty() ? default_cases : unlimited_cases),
      .variants = common.variants,
      .patience = std::chrono::seconds(arguments.timeout)};
  if (!arguments.budget.empty())
    settings.budget = std::chrono::duration<double>(parse_seconds(arguments.budget));
  require_matches(common.variants, ops, settings.backend, {"auto"});
  for (const std::string& path : {common.json, arguments.junit}) {
    if (!path.empty()) require_writable(path);
  }
  fmt::print("back end: {}; seed {}\n", describe_backend(common, settings.backend), settings.seed);
  for (const std::string& failure : load_failures(settings.backend)) fmt::print("not run: {}\n", failure);
  std::fflush(stdout);

  const bool named = !common.variants.empty();
  Json all = Json::array();
  Json classes = Json::object();
  if (arguments.exhaustive)
    all = run_sweeps(ops, {settings.backend, common.variants, arguments.threads.value_or(sweep_threads)});
  if (arguments.large) all = run_large(ops, settings.backend, arguments.threads.value_or(1));
  for (const CampaignResult& result : arguments.exhaustive || arguments.large
                                          ? std::vector<CampaignResult>()
                                          : run_campaigns(ops, settings, arguments.threads)) {
    const Json verdicts = record_verdicts(result, named, arguments.save, common.kernels.files);
    print_verdicts(result, verdicts, named);
    all.insert(all.end(), verdicts.begin(), verdicts.end());
    classes[result.op] = result.classes;
  }
  Json context = results_context(common, settings.backend);
  context["seed"] = settings.seed;
  if (!common.json.empty())
    write_document(common.json, results_schema,
                   {{"context", context}, {"verdicts", all}, {"classes", classes}});
  if (!arguments.junit.empty()) write_file(arguments.junit, junit_xml(all));

  return conclude(all);
}

}  // namespace pixelproof::cli
