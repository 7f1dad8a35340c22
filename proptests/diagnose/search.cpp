#include "proptests/diagnose/search.hpp"

#include <set>

#include "proptests/diagnose/credit.hpp"
#include "proptests/diagnose/explore.hpp"
#include "runtime/random.hpp"

namespace pixelproof {
namespace {

using std::int64_t;

constexpr int jury_side = 8;

/// Whether a theory is worth naming beside a simpler one that fits too.
bool is_rival(const Scene& scene, const Theory& theory, const Theory& simpler) {
  constexpr double rival_bits = 12;
  const auto is_textbook = [&](int each) { return scene.suspects()[each].kind == Suspect::Kind::textbook; };
  const auto names_of = [&](Theory some, bool with_rounding) {
    std::erase_if(
        some, [&](int each) { return !with_rounding && scene.suspects()[each].stages == stage::rounding; });
    const Names names = names_in({scene.causes_of(some)});
    return std::set(names.begin(), names.end());
  };
  if (scene.bits_of(theory) > scene.bits_of(simpler) + rival_bits ||
      std::ranges::includes(names_of(theory, true), names_of(simpler, true)))
    return false;
  // Any number of faults leave an output blank.
  const auto fills = [&](int each) { return scene.suspects()[each].stages == stage::fill; };
  const auto is_rare = [&](int each) { return scene.suspects()[each].kind > Suspect::Kind::common; };
  if (std::ranges::all_of(simpler, fills) && std::ranges::any_of(theory, is_rare)) return false;
  if (names_of(theory, false) == names_of(simpler, false)) return std::ranges::all_of(theory, is_textbook);
  // A usual rounding has many disguises, but an odd one may itself be the disguise.
  const bool rounds_oddly = std::ranges::any_of(simpler, [&](int each) {
    return scene.suspects()[each].stages == stage::rounding && !is_textbook(each);
  });
  return names_of(theory, false).size() <= names_of(simpler, rounds_oddly).size();
}

/// The samples of the interior, and then those of each side.
std::array<SampleList, 5> by_side(const Scene& scene, const SampleList& samples) {
  const auto [width, height, x, y] = scene.window;
  std::array<SampleList, 5> sides;
  const std::size_t step = samples.size() / 200'000 + 1;
  for (std::size_t index = 0; index < samples.size(); index += step) {
    const SamplePlace place(scene.got, samples[index]);
    const std::array beyond{true, place.x<x, place.x - x + width> scene.got.width,
                            place.y<y, place.y - y + height> scene.got.height};
    sides[beyond.rend() - std::ranges::find(beyond.rbegin(), beyond.rend(), true) - 1].push_back(
        samples[index]);
  }
  return sides;
}

}  // namespace

Search::Search(Scene& scene, const Scope& scope, const SampleList& wrong, double scope_bits)
    : scene_(scene),
      scope_(scope),
      scope_bits_(scope_bits),
      rarity_(static_cast<double>(std::ranges::count(scope, 1)) /
              static_cast<double>(std::max<std::size_t>(wrong.size(), 1))),
      probes_(scene, scope, 1),
      jury_(scene, scope, jury_side) {
  seat(wrong);
}

/// Wrong samples come first, since nearly every theory fails on one. Right ones expose those that change too
/// much.
void Search::seat(const SampleList& wrong) {
  const Image& got = scene_.got;
  const int64_t taps = int64_t{scene_.window.width} * scene_.window.height * got.channels;
  const std::size_t unit = std::clamp<int64_t>(4000 / taps, 1, 4);
  SampleList anywhere;
  Random random(1);
  for (int draw = 0; draw < 100'000 && anywhere.size() < 256; ++draw) {
    if (const auto sample = static_cast<int64_t>(random.next() % got.samples()); scope_[sample] != 0)
      anywhere.push_back(sample);
  }
  const auto sides = by_side(scene_, wrong);
  for (Panel* panel : {&probes_, &jury_}) {
    panel->add_some(wrong, 4 * unit);
    for (const SampleList& side : sides) panel->add_some(side, unit);
    panel->add_some(anywhere, (panel == &jury_ ? 12 : 8) * unit);
    panel->add_some(wrong, 9 * unit);
    for (const int64_t y : {int64_t{0}, got.height / 2, got.height - 1}) {
      for (const int64_t x : {int64_t{0}, got.width / 2, got.width - 1}) panel->add(got.index(x, y, 0));
    }
  }
  const int64_t squares = ((got.width - 1) / jury_side + 1) * ((got.height - 1) / jury_side + 1);
  for (int64_t y = 0; squares <= 128 && y < got.height; y += jury_side) {
    for (int64_t x = 0; x < got.width; x += jury_side) jury_.add(got.index(x, y, 0));
  }
}

std::vector<Theory> Search::confirmed(std::vector<Theory> theories, bool& refuted) {
  constexpr std::size_t most_names = 4;
  constexpr int most_passes = 4;
  for (Theory& theory : theories) theory = needed_of(jury_, theory);
  std::ranges::sort(theories, {}, [&](const Theory& each) { return std::pair(scene_.bits_of(each), each); });
  std::vector<Theory> fitting;
  std::vector<Fit> fits;
  int passes = 0;
  for (const Theory& theory : theories) {
    std::vector<Fit> more = fits;
    more.push_back(scene_.causes_of(theory));
    const auto displaces = [&](const Theory& simpler) { return !is_rival(scene_, theory, simpler); };
    if (std::ranges::any_of(fitting, displaces) || (!fits.empty() && names_in(more).size() > most_names))
      continue;
    if (theory.empty() || jury_.cost(theory, 0) > 0 ||
        !is_credible(scene_, jury_, theory, {scope_bits_, rarity_}))
      continue;
    if (++passes > most_passes) break;
    if (const SampleList misses = scene_.misses(theory, scope_, 0); !misses.empty()) {
      refuted |= jury_.add_some(misses, 8);
      probes_.add_some(misses, 8);
      continue;
    }
    fitting.push_back(theory);
    fits = std::move(more);
  }
  return fitting;
}

std::vector<Theory> Search::run(const std::vector<Theory>& hints) {
  constexpr int most_rounds = 4;
  constexpr std::size_t most_exact = 200;
  constexpr std::size_t most_inexact = 16;
  for (int round = 0; round < most_rounds; ++round) {
    std::vector<Theory> starts = hints;
    starts.push_back(best_);
    const std::vector<Scored> finalists = explore(scene_, probes_, starts);
    const Theory before = best_;
    double least = jury_.cost(best_) + scene_.bits_of(best_);
    std::vector<Theory> exact;
    for (std::size_t index = 0; index < finalists.size(); ++index) {
      const auto& [theory, probed, rank] = finalists[index];
      if (index >= (probed == 0 ? most_exact : most_inexact)) break;
      const double bits = scene_.bits_of(theory);
      const double cost = jury_.cost(theory, exact.empty() ? std::max(least - bits, 0.0) : 0);
      if (cost == 0) exact.push_back(theory);
      if (cost + bits < least && (cost == 0 || exact.empty()))
        std::tie(least, best_) = std::pair(cost + bits, theory);
    }
    bool refuted = false;
    if (std::vector<Theory> fitting = confirmed(exact, refuted); !fitting.empty()) return fitting;
    if (best_ == before && finalists.front().theory == best_ && !refuted) break;
    const bool has_more = probes_.add_some(jury_.misses(finalists.front().theory), 12);
    if (!probes_.add_some(jury_.misses(best_), 12) && !has_more && !refuted) break;
  }
  return {};
}

Theory Search::borne_out(const Theory& theory, const SampleList& misses) {
  jury_.add_some(misses, 8);
  return nearly_credible(scene_, jury_, theory, {scope_bits_, rarity_});
}

}  // namespace pixelproof
