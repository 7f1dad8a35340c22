#include "proptests/diagnose/explore.hpp"

#include <numeric>
#include <set>

namespace pixelproof {
namespace {

class Explorer {
 public:
  Explorer(Scene& scene, Panel& probes)
      : scene_(scene), probes_(probes), by_likelihood_(scene.suspects().size()) {
    std::iota(by_likelihood_.begin(), by_likelihood_.end(), 0);
    std::ranges::sort(by_likelihood_, {}, [&](int each) { return std::pair(scene.bits_of(each), each); });
    for (const int each : by_likelihood_) {
      const Suspect& suspect = scene.suspects()[each];
      const bool is_textbook = suspect.kind == Suspect::Kind::textbook;
      if (suspect.stages == stage::rounding && (is_textbook || suspect.cause.name == "truncation"))
        roundings_.push_back(each);
      if (suspect.stages != stage::rounding && is_textbook) textbook_.push_back(each);
    }
  }

  std::vector<Scored> run(const std::vector<Theory>& starts) && {
    score_rounded({});
    for (const Theory& start : starts) score_rounded(start);
    expand({});
    // Two gross faults can each hide what mending the other gains.
    for (std::size_t one = 0; one < textbook_.size() && scene_.work < most_work / 2; ++one) {
      for (const int other : textbook_) score_rounded(scene_.with({textbook_[one]}, other));
    }
    for (int retreat = 0; retreat < 2; ++retreat) {
      const double before = least_;
      advance();
      // The best may owe its place to a fault that only resembles the true one, or have an equal.
      const Theory best = ranked().front().theory;
      expand(apart_from(best, stage::arithmetic | stage::rounding));
      for (const int each : best) expand(without(best, each));
      if (least_ == before) break;
    }
    return ranked();
  }

 private:
  static constexpr std::int64_t most_work = 400'000'000;  ///< A few seconds.
  static constexpr std::size_t most_faults = 6;

  [[nodiscard]] Theory apart_from(Theory theory, stage::Set stages) const {
    std::erase_if(theory, [&](int each) { return (scene_.suspects()[each].stages & ~stages) == 0; });
    return theory;
  }

  void score(const Theory& theory) {
    if (theory.size() > most_faults || !seen_.insert(theory).second) return;
    const double limit = least_ == 0 ? 0 : 1.15 * least_ + 6;
    if (const double cost = probes_.cost(theory, limit); cost <= limit) {
      least_ = std::min(least_, cost);
      costs_[theory] = cost;
    }
  }

  /// Another rounding costs little to try, and hides much.
  void score_rounded(const Theory& theory) {
    score(theory);
    score(apart_from(theory, stage::rounding));
    for (const int rounding : roundings_) score(scene_.with(theory, rounding));
  }

  /// Theories that differ only by one of those roundings have the same expansions.
  [[nodiscard]] Theory key_of(Theory theory) const {
    std::erase_if(theory, [&](int each) { return std::ranges::count(roundings_, each) != 0; });
    return theory;
  }

  void expand(const Theory& theory) {
    if (!expanded_.insert(key_of(theory)).second) return;
    for (const int each : theory) score_rounded(without(theory, each));
    // A large window leaves time for only the likeliest.
    const std::int64_t last_work = std::min(most_work, scene_.work + most_work / 8);
    for (const int each : by_likelihood_) {
      if (scene_.work > last_work) break;
      score_rounded(scene_.with(theory, each));
    }
  }

  /// Without those that have a fault which mends nothing.
  [[nodiscard]] std::vector<Scored> ranked() const {
    std::vector<Scored> all;
    for (const auto& entry : costs_) {
      const auto is_idle = [&](int each) {
        const auto simpler = costs_.find(without(entry.first, each));
        return simpler != costs_.end() && simpler->second <= entry.second;
      };
      if (std::ranges::none_of(entry.first, is_idle))
        all.push_back({entry.first, entry.second, entry.second + scene_.bits_of(entry.first)});
    }
    std::ranges::sort(all, {}, [](const Scored& each) {
      return std::make_tuple(each.cost > 0, each.rank, std::cref(each.theory));
    });
    return all;
  }

  /// Builds on the best theories, and on no more than two of the same names, until that stops paying.
  void advance() {
    constexpr int most_turns = 10;
    constexpr int most_in_vain = 3;
    for (int turn = 0, in_vain = 0; turn < most_turns && in_vain < most_in_vain && least_ > 0; ++turn) {
      const auto tries_of = [&](const Theory& theory) -> int& {
        return tries_[names_in({scene_.causes_of(theory)})];
      };
      const std::vector<Scored> all = ranked();
      const auto next = std::ranges::find_if(all, [&](const Scored& each) {
        return !expanded_.contains(key_of(each.theory)) && tries_of(each.theory) < 2;
      });
      if (next == all.end()) return;
      ++tries_of(next->theory);
      const double before = least_;
      expand(next->theory);
      in_vain = least_ < 0.95 * before ? 0 : in_vain + 1;
    }
  }

  Scene& scene_;
  Panel& probes_;
  std::vector<int> by_likelihood_, textbook_, roundings_;
  std::set<Theory> seen_, expanded_;
  std::map<Theory, double> costs_;  ///< Of those that came near the least.
  std::map<Names, int> tries_;
  double least_ = HUGE_VAL;
};

}  // namespace

std::vector<Scored> explore(Scene& scene, Panel& probes, const std::vector<Theory>& starts) {
  return Explorer(scene, probes).run(starts);
}

}  // namespace pixelproof
