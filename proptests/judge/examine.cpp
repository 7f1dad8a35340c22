#include "proptests/judge/examine.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "proptests/judge/confirm.hpp"
#include "proptests/shrink/shrink.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {
namespace {

// One is NaN as a float and -1 as an integer; the other is an ordinary number as both.
constexpr std::array<std::uint8_t, 2> poisons{0xff, 0x41};

/// A large table of weights would fill the screen.
std::string brief_text(Flags flags) {
  constexpr std::size_t longest_value = 400;
  for (auto& [name, value] : flags) {
    if (value.size() > longest_value) value = value.substr(0, value.rfind(',', longest_value / 4)) + ",...";
  }
  return flags_text(flags);
}

class Examiner {
 public:
  Examiner(Worker& worker, Question& question, const VariantInfo& variant)
      : worker_(worker), question_(question), variant_(variant) {}

  Examination run(const Trial& given) {
    Trial first = given;
    first.conditions.poison = poisons[0];
    first.rival.reset();
    Trial second = given;
    second.conditions = {mix(given.conditions.schedule_seed + 1), poisons[1]};
    const std::optional<Answers> one = attempt(first);
    if (!one) return std::move(result_);
    result_.output_hash = hash_of(*one);
    const std::optional<Answers> other = attempt(second);
    if (!other) {
      judge(first, *one);
      return std::move(result_);
    }

    for (Observation& each : result_.observations) each.changed_output = *one != *other;

    // Two right answers may differ by chance, when the variant claims no better.
    const auto is_right = [&](const Answers& got) {
      return !judge_case(question_.test, question_.right(), got, variant_.accuracy);
    };
    const bool may_differ =
        variant_.repeatability == Repeatability::none && is_right(*one) && is_right(*other);
    if (may_differ) return std::move(result_);
    if (*one != *other && follows_poison(first, *one, second, *other)) {
      for (Observation& each : result_.observations) each.changed_output = false;
      add("uninitialised",
          "its output depends on memory outside its input, or on memory that it never wrote" +
              (unwritten_output_.empty() ? "" : ": " + unwritten_output_),
          first, *one);
      return std::move(result_);
    }
    const bool first_is_wrong = judge(first, *one);
    if (*one == *other) {
      if (!first_is_wrong && !unwritten_output_.empty()) add("uninitialised", unwritten_output_, first, *one);
      compare_with_simulator(first, *one);
      return std::move(result_);
    }
    if (!first_is_wrong) judge(second, *other);
    if (variant_.repeatability == Repeatability::bitwise) {
      add("unrepeatable",
          second.rival ? "it gives other bits when another stream is running it too"
                       : "two runs give different bits",
          first_is_wrong && !second.rival ? first : second, first_is_wrong && !second.rival ? *one : *other);
    }
    return std::move(result_);
  }

 private:
  using Answers = std::vector<Answer>;

  void add(std::string kind, std::string message, const Trial& trial, Answers got = {}) {
    result_.findings.push_back({std::move(kind), std::move(message), question_.test, trial, std::move(got)});
  }

  std::optional<Answers> attempt(const Trial& trial) {
    Outcome outcome = worker_.execute(question_.test, trial);
    if (outcome.status == Status::unavailable) throw Error(ErrorKind::unavailable, outcome.message);
    const bool refused = outcome.status == Status::declined || outcome.status == Status::invalid;
    if (refused && !result_.checked) return std::nullopt;
    result_.checked = true;
    merge_into(result_.observations, outcome.observations);
    if (unwritten_output_.empty()) unwritten_output_ = outcome.unwritten_output;
    if (outcome.status == Status::done) return std::move(outcome.answers);
    add(kind_of(outcome), (refused ? "it runs the case once, and then refuses it: " : "") + outcome.message,
        trial);
    return std::nullopt;
  }

  static const char* kind_of(const Outcome& failed) {
    return failed.status == Status::damaged ? "memory" : "failure";
  }

  /// Swaps the poisons between the two runs. If the outputs always swap too, the schedule is not to blame.
  bool follows_poison(Trial first, const Answers& one, Trial second, const Answers& other) {
    std::swap(first.conditions.poison, second.conditions.poison);
    for (int round = 0; round < 3;
         ++round, ++first.conditions.schedule_seed, ++second.conditions.schedule_seed) {
      if (attempt(first) != other || attempt(second) != one) return false;
    }
    return true;
  }

  bool judge(const Trial& trial, const Answers& got) {
    const std::optional<Mismatch> mismatch =
        judge_case(question_.test, question_.right(), got, variant_.accuracy);
    if (mismatch) add(mismatch->kind, describe(*mismatch), trial, got);
    return mismatch.has_value();
  }

  /// Exact variants agree across back ends by agreeing with the reference. Threads would queue for the
  /// simulator. A peer, or a user's module, exists on one back end only.
  void compare_with_simulator(const Trial& trial, const Answers& got) {
    if (trial.backend != Backend::gpu || worker_.is_in_process() || variant_.accuracy == Accuracy::exact ||
        variant_.repeatability == Repeatability::none || variant_.role == Role::peer ||
        variant_.role == Role::user)
      return;
    const Outcome simulated =
        worker_.execute(question_.test, {trial.variant, Backend::sim, trial.conditions});
    if (simulated.status == Status::unavailable) throw Error(ErrorKind::unavailable, simulated.message);
    if (simulated.status != Status::done) {
      add(kind_of(simulated), "on the simulator, " + simulated.message, trial, got);
    } else if (simulated.answers != got) {
      add("unrepeatable", "the GPU and the simulator give different bits", trial, got);
    }
  }

  Worker& worker_;
  Question& question_;
  const VariantInfo& variant_;
  Examination result_;
  std::string unwritten_output_;
};

}  // namespace

const std::vector<Answer>& Question::right() {
  if (!right_) right_ = reference_answers(test);
  return *right_;
}

Examination examine(Worker& worker, Question& question, const VariantInfo& variant, const Trial& trial) {
  return Examiner(worker, question, variant).run(trial);
}

Finding shrunk(Worker& worker, const VariantInfo& variant, Finding finding) {
  // Counts rather than a clock, so that a seed always shrinks to the same case.
  constexpr int most_attempts = 1200;
  constexpr int samples_per_attempt = 1000;  // A large case counts as several.
  constexpr int most_restarts = 4;
  const int starts_before = worker.starts();
  const int schedules = finding.kind == "unrepeatable" ? 3 : 1;
  const bool is_fault = finding.kind == "failure";
  const Finding first = finding;
  const Trial& original = first.trial;
  std::int64_t attempts = 0;
  const auto still_fails = [&](const Case& candidate, Trial trial) {
    Question question(candidate);
    for (int schedule = 0; schedule < schedules; ++schedule, ++trial.conditions.schedule_seed) {
      attempts += 1 + candidate.first_input().samples() / samples_per_attempt;
      if (attempts > most_attempts || worker.starts() > starts_before + most_restarts) return false;
      // One run shows a fault, and a candidate that has none need not be judged.
      if (is_fault && worker.execute(candidate, trial).status == Status::done) return false;
      for (Finding& again : examine(worker, question, variant, trial).findings) {
        if (again.kind != finding.kind) continue;
        finding = std::move(again);
        return true;
      }
    }
    return false;
  };
  const Case& start = first.test;
  const Trial alone{original.variant, original.backend, original.conditions};
  const Trial& trial = original.rival && still_fails(start, alone) ? alone : original;
  shrink(start, variant.contract, [&](const Case& candidate) { return still_fails(candidate, trial); });
  if (finding.kind.starts_with("wrong"))
    finding.diagnosis = confirmed_diagnosis(worker, variant, {first, finding});
  return finding;
}

std::string describe(const Case& test) {
  std::vector<std::string> parts;
  constexpr std::size_t most_listed = 4;
  for (std::size_t index = 0; index < std::min(test.items.size(), most_listed); ++index) {
    const Item& item = test.items[index];
    const Image& image = item.inputs.front();
    parts.push_back(fmt::format("{} x {} {}x{}{}", image.width, image.height, name_of(image.type),
                                image.channels, item.flags.empty() ? "" : " " + brief_text(item.flags)));
  }
  if (test.items.size() > most_listed)
    parts.push_back(fmt::format("{} more images", test.items.size() - most_listed));
  if (!test.flags.empty()) parts.push_back(brief_text(test.flags));
  const Placement& placement = test.placement;
  if (placement.layout == Layout::planar) parts.emplace_back("planar");
  if (placement.layout_out() != placement.layout)
    parts.push_back(fmt::format("{} output", name_of(placement.layout_out())));
  if (placement.in_place) parts.emplace_back("in place");
  for (const auto& [side, arrangement] :
       {std::pair("input", placement.inputs), {"output", placement.output}}) {
    if (arrangement.ragged) parts.push_back(fmt::format("ragged {}", side));
    if (arrangement.offset != 0) parts.push_back(fmt::format("{} offset by {}", side, arrangement.offset));
    if (arrangement.padding != 0 || arrangement.round_pitch || arrangement.alignment > 1)
      parts.push_back(fmt::format("{} rows padded", side));
    if (arrangement.bottom_up) parts.push_back(fmt::format("{} bottom up", side));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace pixelproof
