#include <fmt/format.h>

#include "cli/findings.hpp"
#include "harness/selection.hpp"
#include "harness/user_variants.hpp"
#include "io/files.hpp"
#include "proptests/judge/confirm.hpp"

namespace pixelproof::cli {
namespace {

/// On the simulator, other seeds show what a race does, and find a case that was saved under other
/// scheduling.
constexpr int most_schedules_while_racing = 200;

bool has_race(const std::vector<Observation>& observations) {
  return std::ranges::any_of(observations,
                             [](const Observation& each) { return each.kind == "race" && each.is_raised(); });
}

Finding read_finding(const std::filesystem::path& path) {
  const Json file = read_document(path, case_schema);
  return about_file(path, [&] {
    return Finding{file.at("kind"), file.at("message"), file.at("case"), file.at("trial"), file.at("got")};
  });
}

}  // namespace

int replay(const Common& common, const ReplayArguments& arguments) {
  const Finding saved = read_finding(arguments.file);
  Trial trial = saved.trial;
  Common chosen = common;
  if (chosen.backend.empty()) chosen.backend = name_of(trial.backend);
  trial.backend = choose_backend(chosen);
  load_kernels(common.kernels, trial.backend);
  if (!common.variants.empty()) trial.variant = common.variants.back();
  const VariantInfo variant = about_file(
      arguments.file, [&] { return variant_named(saved.test.descriptor(), trial.variant, trial.backend); });

  Worker worker(std::chrono::seconds(arguments.timeout));
  const Outcome outcome = worker.execute(saved.test, trial);
  if (outcome.status == Status::invalid || outcome.status == Status::declined)
    refuse("{}: {}", arguments.file, outcome.message);
  fmt::print("back end: {}\n{}/{} on {}\nsaved as {}: {}\n", describe_backend(chosen, trial.backend),
             saved.test.op, trial.variant, describe(saved.test), saved.kind, saved.message);

  Question question(saved.test);
  std::optional<Finding> found;
  int recurred = 0;
  bool differs_from_saved_run = false;
  std::vector<Observation> observed = outcome.observations;
  const auto is_back = [&] { return found && found->kind == saved.kind; };
  const auto tries_again = [&](int run) {
    if (trial.backend == Backend::gpu) return run < arguments.runs;
    if (!has_race(observed)) return run == 0;
    const bool is_explained = is_back() && std::ranges::any_of(observed, &Observation::changed_output);
    return !is_explained && run < most_schedules_while_racing;
  };
  for (int run = 0; tries_again(run); ++run) {
    Trial varied = trial;
    varied.conditions.schedule_seed += run;
    const auto [findings, output_hash, checked, observations] = examine(worker, question, variant, varied);
    merge_into(observed, observations);
    if (!checked) refuse("{}: the variant runs the case once, and then refuses it", arguments.file);
    differs_from_saved_run |= output_hash != hash_of(outcome.answers);
    if (findings.empty()) continue;
    ++recurred;
    const auto same_kind = std::ranges::find(findings, saved.kind, &Finding::kind);
    if (!is_back()) found = same_kind != findings.end() ? *same_kind : findings.front();
  }
  // The examination chooses its own poisons and schedules, so the saved run may fail where it did not.
  if (!found && outcome.status != Status::done)
    found = Finding{saved.kind, outcome.message, saved.test, trial};
  if (!found && outcome.status == Status::done) {
    if (const auto mismatch = judge_case(saved.test, question.right(), outcome.answers, variant.accuracy)) {
      found = Finding{mismatch->kind, describe(*mismatch), saved.test, trial, outcome.answers};
    } else if (differs_from_saved_run && variant.repeatability == Repeatability::bitwise) {
      found = Finding{"unrepeatable", "two runs give different bits", saved.test, trial, outcome.answers};
    }
  }

  if (trial.backend == Backend::gpu) fmt::print("it recurred in {} of {} runs\n", recurred, arguments.runs);
  if (!found) {
    fmt::print("it does not fail now\n");
    print_observations("now", observed);
    return status_well;
  }
  if (!saved.got.empty())
    fmt::print("the output is {} the saved one\n",
               outcome.answers == saved.got ? "the same bytes as" : "not");
  if (found->kind.starts_with("wrong")) found->diagnosis = confirmed_diagnosis(worker, variant, {*found});
  print_finding("now", record_finding(*found, std::nullopt));
  print_observations("now", observed);
  return status_finding;
}

}  // namespace pixelproof::cli
