#include "proptests/campaign.hpp"

#include <algorithm>

#include "proptests/draw.hpp"
#include "proptests/selection.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {
namespace {

using Clock = std::chrono::steady_clock;

/// Cases to generate for each one wanted, so that a variant that takes few of them still gets its share.
constexpr std::int64_t draws_per_case = 100;
/// After its first finding, a variant gets this many more cases to show other kinds of fault.
constexpr int cases_after_finding = 40;
constexpr int cases_per_rival = 4;

struct Contender {
  Verdict verdict;
  int wanted;
  std::optional<Case> last_case{};
};

std::vector<Contender> contenders_for(const Operator& op, const CampaignSettings& settings) {
  std::vector<Contender> contenders;
  if (settings.guest) return {{{settings.guest->variant}, settings.cases}};
  if (std::ranges::count(settings.variants, "auto") != 0)
    contenders.push_back({{auto_info()}, settings.cases});
  for (const Backend backend : {settings.backend, Backend::gpu}) {
    for (const RegisteredVariant* variant : variants(op.about.name, backend)) {
      const auto listed = [&](const Contender& other) {
        return other.verdict.variant.name == variant->info.name;
      };
      if (variant->info.timed_only || !matches(settings.variants, variant->info.name) ||
          std::ranges::any_of(contenders, listed))
        continue;
      const bool may_crash = variant->info.role == Role::flawed || variant->info.role == Role::peer;
      std::string not_run = backend == settings.backend ? "" : "it needs a GPU";
      if (settings.shard && may_crash) not_run = "it may crash, which --threads would not survive";
      contenders.push_back({{variant->info, not_run}, not_run.empty() ? settings.cases : 0});
    }
  }
  return contenders;
}

void put_to(Contender& contender, Worker& worker, Question& question, Trial trial) {
  Verdict& verdict = contender.verdict;
  if (++verdict.cases % cases_per_rival == 0) trial.rival = contender.last_case;
  const int starts_before = worker.starts();
  Examination examination = examine(worker, question, verdict.variant, trial);
  verdict.output_hash = fold(verdict.output_hash, examination.output_hash);
  contender.last_case.reset();
  for (Finding& finding : examination.findings) {
    if (std::ranges::count(verdict.findings, finding.kind, &Finding::kind) != 0) continue;
    verdict.findings.push_back(shrunk(worker, verdict.variant, std::move(finding)));
    contender.wanted = std::min(contender.wanted, verdict.cases + cases_after_finding);
  }
  if (examination.findings.empty()) contender.last_case = question.test;
  // Restarts are slow, and what killed the worker has been recorded.
  if (!examination.findings.empty() && (worker.starts() != starts_before || !worker.is_running()))
    contender.wanted = verdict.cases;
}

/// Puts a case to those of the contenders that take it, and says whether any did.
bool offer(Case test, const std::vector<Contender*>& contenders, Worker& worker, Backend backend,
           std::uint64_t seed) {
  std::vector<std::string> names;
  std::ranges::transform(contenders, std::back_inserter(names),
                         [](const Contender* each) { return each->verdict.variant.name; });
  const std::vector<bool> accepted = worker.accepted_by(test, names, backend);
  Question question(std::move(test));
  for (std::size_t each = 0; each < contenders.size(); ++each) {
    if (accepted[each]) put_to(*contenders[each], worker, question, {names[each], backend, {seed}});
  }
  return std::ranges::count(accepted, true) != 0;
}

/// Holds the reference and `auto` to a law.
LawVerdict try_law(const Law& law, Worker& worker, const CampaignSettings& settings) {
  constexpr int most_cases = 1000;
  const Law::Solve by_reference = [](const Case& test) { return reference_answers(test).front().image; };
  const Law::Solve by_auto = [&](const Case& test) {
    Outcome outcome = worker.execute(test, {"auto", settings.backend});
    if (outcome.status != Status::done)
      throw Error(ErrorKind::device_failure, "auto failed on the law '" + law.name + "': " + outcome.message);
    return outcome.answers.front().image;
  };
  LawVerdict verdict{law.name};
  for (; verdict.broken_by.empty() &&
         verdict.instances * law.cases_per_instance < std::min(settings.cases, most_cases);
       ++verdict.instances) {
    Law::Instance holds;
    with_draw(settings.seed, law.name, verdict.instances, [&](Draw& draw) { holds = law.draw(draw); });
    const char* breaker = !holds(by_reference) ? "the reference" : (!holds(by_auto) ? "auto" : nullptr);
    if (breaker != nullptr)
      verdict.broken_by = breaker + (", on instance " + std::to_string(verdict.instances));
  }
  return verdict;
}

}  // namespace

Case aimed(Case test, const Aim& aim, std::uint64_t turn) {
  for (auto choices = aim.begin(); choices != aim.end(); choices = aim.upper_bound(choices->first)) {
    const auto count = aim.count(choices->first);
    const auto& [flag, value] =
        *std::next(choices, static_cast<int>(fold_bytes(turn, choices->first) % count));
    for (Item& item : test.items) item.flags.erase(flag);
    test.flags[flag] = value;
    if (value.empty()) test.flags.erase(flag);
  }
  return test;
}

bool Verdict::caught() const {
  const std::vector<std::string_view> named = split(variant.caught_by, ' ');
  return std::ranges::any_of(
      findings, [&](const Finding& finding) { return std::ranges::count(named, finding.kind) != 0; });
}

void CampaignResult::merge(const CampaignResult& other) {
  cases += other.cases;
  for (const auto& [name, count] : other.classes) classes[name] += count;
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    Verdict& own = verdicts[index];
    const Verdict& added = other.verdicts.at(index);
    own.cases += added.cases;
    own.output_hash = fold(own.output_hash, added.output_hash);
    if (added.not_run.empty()) own.not_run.clear();
    for (const Finding& finding : added.findings) {
      if (std::ranges::count(own.findings, finding.kind, &Finding::kind) == 0)
        own.findings.push_back(finding);
    }
  }
}

CampaignResult run_campaign(const Operator& op, const CampaignSettings& settings,
                            const std::function<void(double)>& progress) {
  const Clock::time_point start = Clock::now();
  Worker worker = settings.shard
                      ? Worker()
                      : Worker(settings.patience, settings.guest ? &settings.guest->channel : nullptr);
  CampaignResult result{op.about.name};
  std::vector<Contender> contenders = contenders_for(op, settings);

  const Shard shard = settings.shard.value_or(Shard{0, 1});
  for (Contender& contender : contenders)
    contender.wanted = (contender.wanted + shard.count - 1 - shard.index) / shard.count;

  for (std::int64_t index = shard.index; index < draws_per_case * settings.cases; index += shard.count) {
    std::map<Aim, std::vector<Contender*>> waiting;
    double done = 0;
    for (Contender& contender : contenders) {
      done +=
          contender.verdict.cases < contender.wanted ? 1.0 * contender.verdict.cases / contender.wanted : 1;
      if (contender.verdict.cases < contender.wanted)
        waiting[contender.verdict.variant.aim].push_back(&contender);
    }
    const double spent = settings.budget ? (Clock::now() - start) / *settings.budget : 0;
    if (waiting.empty() || (spent >= 1 && index > shard.index)) break;
    progress(std::max(spent, done / static_cast<double>(contenders.size())));

    Case test;
    std::set<std::string> classes;
    with_draw(settings.seed, op.about.name, index, [&](Draw& draw) {
      test = op.generate(draw);
      classes = draw.classes;
    });
    const std::uint64_t seed = fold(settings.seed, index);
    bool taken = false;
    for (const auto& [aim, group] : waiting)
      taken |= offer(aimed(test, aim, seed), group, worker, settings.backend, seed);
    if (!taken) continue;
    ++result.cases;
    for (const std::string& name : classes) ++result.classes[name];
  }

  for (Contender& contender : contenders) {
    if (contender.verdict.cases == 0 && contender.verdict.not_run.empty())
      contender.verdict.not_run = "it took none of the cases";
    result.verdicts.push_back(std::move(contender.verdict));
  }
  if (settings.variants.empty() && !settings.guest && shard.index == 0) {
    for (const Law& law : op.laws()) result.laws.push_back(try_law(law, worker, settings));
  }
  progress(1);
  return result;
}

}  // namespace pixelproof
