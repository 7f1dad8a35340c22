#include "proptests/judge/campaign.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/selection.hpp"
#include "proptests/generate/classes.hpp"
#include "proptests/generate/conform.hpp"
#include "proptests/properties.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {
namespace {

using Clock = std::chrono::steady_clock;

/// Cases to generate for each one wanted, so that a variant that takes few of them still gets its share.
constexpr std::int64_t draws_per_case = 100;
/// After its first finding, a variant gets this many more cases to show other kinds of fault.
constexpr int cases_after_finding = 40;
constexpr int cases_per_rival = 4;
/// A pass needs a fifth of the cases wanted, so a variant must take about one draw in 500.
constexpr int wanted_per_needed = 5;
constexpr int least_needed = 10;

/// A corner case has an image that spans several tiles each way. It costs as much as dozens of the others.
constexpr int draws_per_corner_case = 32;
constexpr int long_run_cases = 500;  ///< Beyond this, some corner cases are twice as wide and tall.
/// An aim can give a corner case a window with which one run on the simulator would seem to hang.
constexpr std::int64_t most_taps_across_tiles = 32 * 32;

/// Not among the first, since a fault that small cases show too is shrunk further from one of them.
bool is_corner_case(std::int64_t index) { return index % draws_per_corner_case == 19; }

int cases_needed(const CampaignSettings& settings) {
  const int share = settings.budget ? 0 : settings.cases / wanted_per_needed;
  return std::min(settings.cases, std::max(least_needed, share));
}

struct Contender {
  Verdict verdict;
  int wanted;
  std::optional<Case> last_case{};
  bool met_corners = false, may_hold_out = false;

  [[nodiscard]] bool is_done() const { return verdict.cases >= wanted; }

  /// A narrow variant may decline every corner case by chance, so its last place is kept for one: for twice
  /// as many draws as it has had, unless too few would then be left to fill it.
  [[nodiscard]] bool wants(std::int64_t index, std::int64_t draws) const {
    if (is_done()) return false;
    if (!verdict.findings.empty()) return !is_corner_case(index);
    const bool holds_out = may_hold_out && !met_corners && verdict.cases + 1 == wanted &&
                           index < std::min(3 * verdict.drawn, draws - verdict.drawn / 4);
    return !holds_out || is_corner_case(index);
  }
};

std::vector<Contender> contenders_for(const Operator& op, const CampaignSettings& settings) {
  std::vector<Contender> contenders;
  if (settings.guest) return {{{settings.guest->variant}, settings.cases}};
  if (std::ranges::count(settings.variants, "auto") != 0)
    contenders.push_back({{auto_info()}, settings.cases});
  for (const Backend backend : {settings.backend, Backend::gpu}) {
    for (const RegisteredVariant* variant : variants(op.name, backend)) {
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

/// Says whether the case was checked.
bool put_to(Contender& contender, Worker& worker, Question& question, Trial trial) {
  Verdict& verdict = contender.verdict;
  if ((verdict.cases + 1) % cases_per_rival == 0) trial.rival = contender.last_case;
  const int starts_before = worker.starts();
  Examination examination = examine(worker, question, verdict.variant, trial);
  if (!examination.checked) {
    ++verdict.withdrawn;
    return false;
  }
  ++verdict.cases;
  verdict.output_hash = fold(verdict.output_hash, examination.output_hash);
  merge_into(verdict.observations, examination.observations);
  for (Finding& finding : examination.findings) {
    if (std::ranges::count(verdict.findings, finding.kind, &Finding::kind) != 0) continue;
    verdict.findings.push_back(shrunk(worker, verdict.variant, std::move(finding)));
    contender.wanted = std::min(contender.wanted, verdict.cases + cases_after_finding);
  }
  if (!examination.findings.empty()) contender.last_case.reset();
  if (spans_tiles(question.test)) {
    contender.met_corners = true;
  } else if (examination.findings.empty()) {
    contender.last_case = question.test;
  }
  // Restarts are slow, and what killed the worker has been recorded.
  if (!examination.findings.empty() && (worker.starts() != starts_before || !worker.is_running()))
    contender.wanted = verdict.cases;
  return true;
}

/// Puts a case to those of the contenders that take it, and says whether any was checked on it.
bool offer(const Case& test, const std::vector<Contender*>& contenders, Worker& worker, Backend backend,
           std::uint64_t seed) {
  std::vector<std::string> names;
  for (Contender* each : contenders) {
    names.push_back(each->verdict.variant.name);
    ++each->verdict.drawn;
  }
  const std::vector<bool> accepted = worker.accepted_by(test, names, backend);
  if (std::ranges::count(accepted, true) == 0) return false;
  if (spans_tiles(test) && largest_window_area(test) > most_taps_across_tiles) return false;
  Question question(test);
  bool checked = false;
  for (std::size_t each = 0; each < contenders.size(); ++each) {
    if (accepted[each])
      checked |= put_to(*contenders[each], worker, question, {names[each], backend, {seed}});
  }
  return checked;
}

/// Draws one case, and offers it to each of the contenders as its aim and its contract make it.
void run_draw(const Operator& op, const CampaignSettings& settings, std::int64_t index,
              const std::vector<Contender*>& contenders, Worker& worker, CampaignResult& result) {
  Case drawn;
  std::set<std::string> contents;
  with_draw(settings.seed, op.name, index, [&](Draw& draw) {
    const bool is_long_run = settings.cases > long_run_cases;
    const std::int64_t round = index / draws_per_corner_case;
    if (is_corner_case(index)) draw.tile_scale = is_long_run && round % 5 == 4 ? 2 : 1;
    draw.whole_vectors = is_corner_case(index) ? round % 2 == 1 : index % 4 == 2;
    drawn = properties_of(op.name).generate(draw);
    contents = draw.classes;
  });
  const std::uint64_t seed = fold(settings.seed, index);
  std::vector<std::pair<Case, std::vector<Contender*>>> groups;
  for (Contender* contender : contenders) {
    const VariantInfo& variant = contender->verdict.variant;
    Case suited = drawn;
    if (const auto suit = properties_of(op.name).suit) suit(variant, suited);
    const std::optional<Case> test =
        conformed(aimed(std::move(suited), variant.aim, seed), variant.contract, seed);
    if (!test) {
      ++contender->verdict.drawn;
      continue;
    }
    auto group = std::ranges::find_if(groups, [&](const auto& each) { return each.first == *test; });
    if (group == groups.end()) group = groups.insert(group, {*test, {}});
    group->second.push_back(contender);
  }
  for (const auto& [test, group] : groups) {
    if (!offer(test, group, worker, settings.backend, seed)) continue;
    ++result.cases;
    // A range of samples undoes what was drawn.
    if (std::ranges::any_of(group, [](Contender* each) { return !each->verdict.variant.contract.samples; })) {
      for (const std::string& name : contents) ++result.classes[name];
    }
    for (const std::string& name : classes_of(test)) ++result.classes[name];
  }
}

/// Holds the reference and `auto` to a law.
LawVerdict try_law(const Law& law, Worker& worker, const CampaignSettings& settings) {
  constexpr int most_cases = 1000;
  const Law::Solve by_reference{[](const Case& test) { return reference_answers(test).front(); }};
  const Law::Solve by_auto{[&](const Case& test) {
    Outcome outcome = worker.execute(test, {"auto", settings.backend});
    if (outcome.status != Status::done)
      throw Error(ErrorKind::device_failure, "auto failed on the law '" + law.name + "': " + outcome.message);
    return outcome.answers.front();
  }};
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

std::string Verdict::shortfall() const {
  if (!not_run.empty() || cases >= needed) return "";
  std::string reason =
      fmt::format("it was checked on {} of the {} cases drawn, and a pass needs {}", cases, drawn, needed);
  if (withdrawn > 0) reason += fmt::format("; it accepted {} more, but refused them when run", withdrawn);
  return reason;
}

void CampaignResult::merge(const CampaignResult& other) {
  cases += other.cases;
  for (const auto& [name, count] : other.classes) classes[name] += count;
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    Verdict& own = verdicts[index];
    const Verdict& added = other.verdicts.at(index);
    own.cases += added.cases;
    own.output_hash = fold(own.output_hash, added.output_hash);
    own.drawn += added.drawn;
    own.withdrawn += added.withdrawn;
    own.out_of_time |= added.out_of_time;
    merge_into(own.observations, added.observations);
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
  CampaignResult result{op.name};
  std::vector<Contender> contenders = contenders_for(op, settings);

  const Shard shard = settings.shard.value_or(Shard{0, 1});
  const int needed = cases_needed(settings);
  for (Contender& contender : contenders) {
    contender.verdict.needed = needed;
    contender.wanted = (contender.wanted + shard.count - 1 - shard.index) / shard.count;
    contender.may_hold_out = !settings.shard && settings.cases >= draws_per_corner_case;
  }

  const std::int64_t draws = draws_per_case * std::max(settings.cases, wanted_per_needed * needed);
  bool out_of_time = false;
  for (std::int64_t index = shard.index; index < draws && !out_of_time; index += shard.count) {
    std::vector<Contender*> waiting;
    double done = 0;
    for (Contender& contender : contenders) {
      done += contender.is_done() ? 1 : 1.0 * contender.verdict.cases / contender.wanted;
      if (contender.wants(index, draws)) waiting.push_back(&contender);
    }
    if (std::ranges::all_of(contenders, &Contender::is_done)) break;
    if (!waiting.empty()) run_draw(op, settings, index, waiting, worker, result);
    const double spent = settings.budget ? (Clock::now() - start) / *settings.budget : 0;
    progress(std::max(spent, done / static_cast<double>(contenders.size())));
    out_of_time = spent >= 1;
  }

  for (Contender& contender : contenders) {
    contender.verdict.out_of_time = out_of_time;
    result.verdicts.push_back(std::move(contender.verdict));
  }
  if (settings.variants.empty() && !settings.guest && shard.index == 0) {
    for (const Law& law : properties_of(op.name).laws) result.laws.push_back(try_law(law, worker, settings));
  }
  progress(1);
  return result;
}

}  // namespace pixelproof
