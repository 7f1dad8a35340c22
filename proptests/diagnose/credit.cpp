#include "proptests/diagnose/credit.hpp"

#include <bit>

namespace pixelproof::credit {
namespace {

/// The samples that a fault mends.
class Mended {
 public:
  void add(double before, double got, double input) {
    ++repeats_[{std::bit_cast<std::uint64_t>(before), std::bit_cast<std::uint64_t>(got),
                std::bit_cast<std::uint64_t>(input)}];
    ++count;
  }

  /// Each tells its place and its error. A flat area repeats one mistake, so repeats count for little.
  [[nodiscard]] double bits(const Scene& scene, double samples, double rarity) const {
    const double place = std::log2(std::max(rarity, samples / std::max(count, 1.0)));
    double sum = 0;
    for (const auto& [mistake, repeats] : repeats_) {
      const double error =
          scene.distance(std::bit_cast<double>(mistake[0]), std::bit_cast<double>(mistake[1]));
      sum += (1 + std::log2(repeats)) * (place + 1 + std::log2(std::max(error / scene.slack(), 1.0)));
    }
    return sum;
  }

  double count = 0;

 private:
  std::map<std::array<std::uint64_t, 3>, int> repeats_;
};

/// By how many bits the evidence for one fault of an inexact theory exceeds what is needed.
double margin_of(const Scene& scene, Panel& jury, const Theory& theory, int suspect, const Odds& odds) {
  constexpr double caution_bits = 16;
  constexpr double least_precision = 0.9;
  constexpr double least_gross_precision = 0.85;
  constexpr double most_left = 0.12;
  constexpr double fewest = 8;
  const std::vector<double> got = jury.got();
  const std::vector<double> inputs = jury.inputs();
  const std::vector<double> with = jury.outputs(theory);
  const std::vector<double> lacking = jury.outputs(without(theory, suspect));
  const Suspect& accused = scene.suspects()[suspect];
  const Type type = scene.got.type;
  const double slack = scene.slack();
  Mended exactly;
  Mended roughly;
  double changed = 0;
  double moved_far = 0;
  double left_near = 0;
  for (std::size_t index = 0; index < got.size(); ++index) {
    // Any number of faults drive a sample to the end of its range.
    const bool is_clamped =
        with[index] == got[index] && (got[index] == lowest_of(type) || got[index] == highest_of(type));
    if (is_clamped && (accused.stages & stage::store) == 0) continue;
    const double after = scene.distance(with[index], got[index]);
    const double before = scene.distance(lacking[index], got[index]);
    const double move = scene.distance(with[index], lacking[index]);
    if (after > 0 && after <= slack) ++left_near;
    // A sample that is far off either way is some other fault's.
    if (move > 0 && (std::min(after, before) <= slack || move > 2 * slack)) ++changed;
    if (move > 0 && after == 0) exactly.add(lacking[index], got[index], inputs[index]);
    if (move > 2 * slack) ++moved_far;
    if (move > 2 * slack && after <= slack) roughly.add(lacking[index], got[index], inputs[index]);
  }
  const auto margin = [&](const Mended& mended) {
    if (mended.count < fewest) return -1.0;
    return mended.bits(scene, static_cast<double>(got.size()), odds.rarity) - scene.bits_of(suspect) -
           odds.scope_bits - caution_bits;
  };
  // Many faults leave much of an output zero, or as it was.
  const bool is_fill = accused.stages == stage::fill;
  if (exactly.count >= (is_fill ? 0.98 : least_precision) * changed && left_near <= most_left * exactly.count)
    return margin(exactly);
  // A fault of arithmetic is known by its last bit alone: roughly, it is a mere offset or scale.
  const bool is_arithmetic = accused.kind != Suspect::Kind::fitted &&
                             (accused.kind != Suspect::Kind::textbook || accused.rounds_early) &&
                             (accused.stages & stage::arithmetic) != 0;
  const bool is_gross = !is_arithmetic && !is_fill && moved_far >= changed / 3;
  if (is_gross && roughly.count >= least_gross_precision * moved_far) return margin(roughly);
  return exactly.count / std::max(changed, 1.0) - 1000;
}

}  // namespace
}  // namespace pixelproof::credit

namespace pixelproof {

Theory needed_of(Panel& jury, Theory theory) {
  for (const int suspect : Theory(theory.rbegin(), theory.rend())) {
    if (jury.cost(without(theory, suspect), 0) == 0) std::erase(theory, suspect);
  }
  return theory;
}

bool is_credible(const Scene& scene, Panel& jury, const Theory& theory, const Odds& odds) {
  const std::vector<double> got = jury.got();
  const std::vector<double> inputs = jury.inputs();
  return std::ranges::all_of(theory, [&](int suspect) {
    const std::vector<double> lacking = jury.outputs(without(theory, suspect));
    credit::Mended mended;
    for (std::size_t index = 0; index < got.size(); ++index) {
      if (!is_same(lacking[index], got[index])) mended.add(lacking[index], got[index], inputs[index]);
    }
    // Some part will hold any one or two damaged samples.
    if (odds.scope_bits > 0 && mended.count < 3) return false;
    // There are too few common faults for chance to supply one often.
    const Suspect::Kind kind = scene.suspects()[suspect].kind;
    const double needed = kind == Suspect::Kind::textbook
                              ? 1
                              : (kind == Suspect::Kind::common ? 3 : scene.bits_of(suspect) + 4);
    return mended.bits(scene, static_cast<double>(got.size()), odds.rarity) >= needed + odds.scope_bits;
  });
}

Theory nearly_credible(const Scene& scene, Panel& jury, Theory theory, const Odds& odds) {
  while (!theory.empty()) {
    std::vector<std::pair<double, int>> margins;
    for (const int suspect : theory)
      margins.emplace_back(credit::margin_of(scene, jury, theory, suspect, odds), suspect);
    const auto [margin, weakest] = std::ranges::min(margins);
    if (margin >= 0) break;
    std::erase(theory, weakest);
  }
  return theory;
}

}  // namespace pixelproof
