#include "proptests/diagnose/inquiry.hpp"

#include <fmt/format.h>

#include "harness/compare/pixels.hpp"
#include "proptests/diagnose/implied.hpp"
#include "proptests/diagnose/parts.hpp"
#include "proptests/diagnose/search.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::inquiry {
namespace {

/// What is known of a scope.
struct Account {
  [[nodiscard]] bool is_exact() const { return left.empty(); }

  std::vector<Fit> fits;  ///< Alternatives. With samples left, one at most.
  SampleList left;
};

SampleList within(const SampleList& samples, const Scope& scope) {
  SampleList some;
  std::ranges::copy_if(samples, std::back_inserter(some),
                       [&](std::int64_t sample) { return scope[sample] != 0; });
  return some;
}

/// The causes of two parts. One that both have holds throughout.
Fit joined(const Fit& outside, const Fit& inside, const Part& part) {
  Fit both;
  const auto add = [&](const Fit& own, const Fit& other, const std::string& where) {
    for (const Cause& cause : own) {
      if (std::ranges::count(other, cause.detail, &Cause::detail) == 0) {
        both.push_back({cause.name, fmt::format("{}, {}", cause.detail, where), false});
      } else if (&own == &outside) {
        both.push_back(cause);
      }
    }
  };
  add(outside, inside, part.outside);
  add(inside, outside, part.inside);
  return both;
}

class Inquiry {
 public:
  explicit Inquiry(Scene& scene) : scene_(scene), linear_(properties_of(scene.definition.op.name).linear) {}

  /// `bits` is what it took to choose the scope, and `hint` what holds beside it.
  Account explain(const Scope& scope, const SampleList& wrong, double bits, int depth, const Theory& hint) {
    constexpr int deepest = 3;
    if (wrong.empty()) return {};
    Search search(scene_, scope, wrong, bits);
    std::vector<Theory> exact = search.run({hint});
    if (exact.empty() || (linear_ != nullptr && depth == 0)) {
      // The time goes with the square of the weights.
      const int most_weights = depth == 0 && exact.empty() ? 27 * 27 : 11 * 11;
      // In a few rows or columns, any fault of the border passes for other weights.
      const bool is_narrow = std::ranges::count(scope, 1) * 4 < std::ssize(scope);
      const Recovered recovered =
          recover(scene_, scope, linear_ != nullptr ? std::optional(linear_(scene_.job)) : std::nullopt,
                  is_narrow ? 0 : most_weights, exact.empty() ? std::optional(search.best()) : std::nullopt);
      if (depth == 0) implied = recovered.implied;
      if (exact.empty() &&
          std::ranges::any_of(recovered.theories, [](const Theory& each) { return !each.empty(); }))
        exact = search.run(recovered.theories);
    }
    if (!exact.empty()) return {fits_of(exact), {}};

    Account best{{}, wrong};
    const auto consider = [&](Account other) {
      if (!other.fits.empty() && (best.fits.empty() || other.left.size() < best.left.size()))
        best = std::move(other);
    };
    if (depth < deepest) consider(by_parts(scope, wrong, {}, wrong, bits, depth));
    if (!best.is_exact() && !search.best().empty()) {
      SampleList misses = scene_.misses(search.best(), scope);
      const Theory sure = search.borne_out(search.best(), misses);
      if (depth < deepest) consider(by_parts(scope, wrong, search.best(), misses, bits, depth));
      if (!best.is_exact() && !sure.empty() && sure != search.best()) {
        misses = scene_.misses(sure, scope);
        if (depth < deepest) consider(by_parts(scope, wrong, sure, misses, bits, depth));
      }
      // Causes that hold nearly everywhere are not the less general for a part in which they hold exactly.
      if (!sure.empty() && !misses.empty() && (best.fits.empty() || misses.size() <= best.left.size()))
        best = {fits_of({sure}), std::move(misses)};
    }
    // Where every part has its own fault, the best theory of the whole may fit none of them.
    for (const Part& rest : depth + 1 < deepest ? all_but_one_part(scene_, scope) : std::vector<Part>()) {
      if (best.left.size() * 8 > wrong.size())
        consider(beside_part(scope, wrong, rest, search.best(), true, bits, depth));
    }
    return best;
  }

  std::optional<Implied> implied;

 private:
  [[nodiscard]] std::vector<Fit> fits_of(const std::vector<Theory>& theories) const {
    std::vector<Fit> fits;
    fits.reserve(theories.size());
    for (const Theory& theory : theories) fits.push_back(scene_.causes_of(theory));
    return fits;
  }

  /// When what a theory misses lies in one part, it explains the rest, and that part is searched on its own.
  Account by_parts(const Scope& scope, const SampleList& wrong, const Theory& theory,
                   const SampleList& misses, double bits, int depth) {
    const std::optional<Part> part = misses.empty() ? std::nullopt : part_around(scene_, scope, misses);
    return part ? beside_part(scope, wrong, *part, theory, !theory.empty(), bits, depth) : Account{};
  }

  /// With `is_wrong_beside`, the rest of the scope must have an exact explanation. Without, it is right.
  Account beside_part(const Scope& scope, const SampleList& wrong, const Part& part, const Theory& theory,
                      bool is_wrong_beside, double bits, int depth) {
    const auto [inside, outside] = divided(scene_.got, scope, part);
    std::vector<Fit> beside(1);
    const SampleList wrong_outside = within(wrong, outside);
    if (is_wrong_beside) {
      // The part was chosen to suit, so a few samples beside it prove nothing.
      if (wrong_outside.size() * 8 < wrong.size()) return {};
      beside = fits_of(Search(scene_, outside, wrong_outside, bits + part.bits).run({theory}));
      if (beside.empty()) return {};
    }
    Account rest = explain(inside, within(wrong, inside), bits + part.bits, depth + 1, theory);
    // Beside a larger fault that is unknown, a small one may be no more than its fringe.
    if (rest.fits.empty() && rest.left.size() * 5 > wrong.size() * 3) return {};
    Account all{{}, std::move(rest.left)};
    if (rest.fits.empty()) rest.fits.emplace_back();
    for (const Fit& one : beside) {
      for (const Fit& other : rest.fits) {
        all.fits.push_back(joined(one, other, part));
        if (all.fits.back().empty() ||
            (all.fits.size() > 1 && (!all.is_exact() || names_in(all.fits).size() > 4)))
          all.fits.pop_back();
      }
    }
    return all;
  }

  Scene& scene_;
  Linear (*linear_)(const Job&);
};

/// Models are compared as numbers, so these are a fault of their own.
bool differ_in_special_bits(const Image& right, const Image& got) {
  for (std::int64_t sample = 0; is_floating(got.type) && sample < got.samples(); ++sample) {
    if (is_same(right.get(sample), got.get(sample)) &&
        !std::equal(right.address(sample), right.address(sample + 1), got.address(sample)))
      return true;
  }
  return false;
}

std::vector<Fit> with_special_bits(std::vector<Fit> fits, const Scene& scene) {
  if (!differ_in_special_bits(scene.right, scene.got)) return fits;
  if (fits.empty()) fits.emplace_back();
  for (Fit& fit : fits) fit.push_back({"special-bits", "its zeros have another sign, or its NaN other bits"});
  return fits;
}

NearMiss near_miss(const Scene& scene, const Scope& everything, const SampleList& wrong,
                   const Account& account) {
  SampleList still_wrong;
  std::ranges::set_intersection(wrong, account.left, std::back_inserter(still_wrong));
  const std::optional<Part> part = part_around(scene, everything, account.left);
  const Region box = box_around(scene.got, account.left);
  return {account.fits.front(),
          1 - static_cast<double>(still_wrong.size()) / static_cast<double>(wrong.size()),
          fmt::format("{} of {} samples, {}{}", account.left.size(), scene.got.samples(), box_text(box),
                      part && part->share <= 0.5 ? ", all " + part->inside : "")};
}

/// No order of sums was found, but there are too many orders to try. Damage would not keep to the bound in so
/// many samples.
bool is_inexact_in_floats(const Scene& scene, const SampleList& wrong) {
  return scene.got.type == Type::f32 && wrong.size() >= 32 && std::ssize(wrong) * 5 >= scene.got.samples() &&
         !judge_pixels(scene.definition, scene.job, scene.right, scene.got, Accuracy::bounded);
}

}  // namespace
}  // namespace pixelproof::inquiry

namespace pixelproof {

Diagnosis inquire(const PixelDefinition& definition, const Job& job, const Image& right, const Image& got) {
  Scene scene(definition, job, right, got);
  const Scope everything(got.samples(), 1);
  const SampleList wrong = scene.misses({}, everything);
  inquiry::Inquiry inquiry(scene);
  const inquiry::Account account = inquiry.explain(everything, wrong, 0, 0, {});
  Diagnosis diagnosis{.implied = inquiry.implied};
  if (!wrong.empty()) diagnosis.box = box_around(got, wrong);
  if (account.is_exact()) {
    diagnosis.fits = inquiry::with_special_bits(account.fits, scene);
  } else if (!account.fits.empty()) {
    diagnosis.near = inquiry::near_miss(scene, everything, wrong, account);
  } else if (inquiry::is_inexact_in_floats(scene, wrong)) {
    diagnosis.near = {
        {{"f32-arithmetic", "every error is within its bound, though no order that was tried gives them"}},
        1,
        ""};
  }
  return diagnosis;
}

std::vector<Fit> exact_fits(const PixelDefinition& definition, const Job& job, const Image& right,
                            const Image& got) {
  Scene scene(definition, job, right, got);
  const Scope everything(got.samples(), 1);
  const SampleList wrong = scene.misses({}, everything);
  if (wrong.empty()) return inquiry::with_special_bits({}, scene);
  std::vector<Fit> fits;
  for (const Theory& theory : Search(scene, everything, wrong, 0).run({}))
    fits.push_back(scene.causes_of(theory));
  return fits.empty() ? fits : inquiry::with_special_bits(fits, scene);
}

}  // namespace pixelproof
