#include "proptests/judge/confirm.hpp"

#include <cmath>

#include <fmt/format.h>

#include "proptests/generate/classes.hpp"
#include "proptests/generate/conform.hpp"
#include "proptests/generate/generators.hpp"
#include "proptests/properties.hpp"
#include "runtime/random.hpp"

namespace pixelproof::confirmation {
namespace {

using std::int64_t;

/// Whole factors keep planes, and a resize's ratio, as they were. Odd ones keep a tail.
std::pair<int, int> factors_for(const Case& test) {
  constexpr int64_t wanted_samples = 3000;
  constexpr int64_t most_taps = 600'000;
  int64_t samples = 0;
  int64_t taps = 0;
  for (std::size_t item = 0; item < test.items.size(); ++item) {
    const int64_t own = test.output_shape(item).samples();
    samples += own;
    taps += std::max(own * pixel_definition_of(test.op).taps(test.job(item)),
                     test.items[item].inputs[0].samples());
  }
  const Shape shape = test.output_shape();
  std::pair factors(1, 1);
  for (;;) {
    auto [across, down] = factors;
    (across * shape.width <= down * shape.height ? across : down) += 2;
    if (samples * factors.first * factors.second >= wanted_samples || taps * across * down > most_taps)
      return factors;
    factors = {across, down};
  }
}

/// Noise shows most faults. Some need the failing case's own values, which are then shuffled.
Case enlarged(Case test, bool is_noise, Draw& draw) {
  const std::pair factors = factors_for(test);
  draw.tile_scale = 1;  // It makes noise.
  Random random(draw.seed());
  for (Item& item : test.items) {
    for (Image& old : item.inputs) {
      Image image =
          draw_image(draw, {old.type, old.width * factors.first, old.height * factors.second, old.channels});
      for (int64_t sample = 0; !is_noise && sample < image.samples(); ++sample)
        image.copy_sample(
            sample, old,
            static_cast<int64_t>(random.below(old.pixels())) * old.channels + sample % old.channels);
      old = std::move(image);
    }
  }
  if (const Parameter* size = test.descriptor().stacking; size != nullptr && size->is_in(test.flags)) {
    const auto [width, height] = static_cast<const Pair&>(*size)(test.flags);
    test.flags[size->name] = fmt::format("{}x{}", width * factors.first, height * factors.second);
  }
  return test;
}

std::vector<Fit> offered_by(const Diagnosis& diagnosis) {
  return diagnosis.near ? std::vector<Fit>{diagnosis.near->causes} : diagnosis.fits;
}

/// Of one diagnosis, the fits whose causes another names too.
std::optional<Diagnosis> agreed(Diagnosis one, const Diagnosis& other) {
  const Names names = names_in(offered_by(other));
  const auto is_unconfirmed = [&](const Fit& fit) {
    return std::ranges::any_of(
        fit, [&](const Cause& cause) { return std::ranges::count(names, cause.name) == 0; });
  };
  std::erase_if(one.fits, is_unconfirmed);
  if (one.near && is_unconfirmed(one.near->causes)) one.near.reset();
  return offered_by(one).empty() ? std::nullopt : std::optional(std::move(one));
}

}  // namespace
}  // namespace pixelproof::confirmation

pixelproof::Diagnosis pixelproof::confirmed_diagnosis(Worker& worker, const VariantInfo& variant,
                                                      const std::vector<Finding>& findings) {
  constexpr int most_draws = 12;
  constexpr std::size_t most_diagnoses = 4;
  const Finding& first = findings.front();
  // What is said of labels and tables describes them, and is no guess.
  if (!first.test.descriptor().has_image() || properties_of(first.test.op).diagnose != nullptr)
    return diagnose_case(first.test, first.got);
  std::vector<Diagnosis> all;
  for (int index = 0; index < most_draws && all.size() < most_diagnoses; ++index) {
    const Finding& finding = findings[index % findings.size()];
    // A large window is slow to run and to search, so it waits for the others to fail.
    if (index < most_draws / 2 && largest_window_area(finding.test) > largest_table) continue;
    std::optional<Case> test;
    with_draw(0, "confirm", index, [&](Draw& draw) {
      test = conformed(confirmation::enlarged(finding.test, index % 6 < 4, draw), variant.contract, index);
    });
    if (!test) continue;
    const Outcome outcome =
        worker.execute(*test, {finding.trial.variant, finding.trial.backend, finding.trial.conditions});
    if (outcome.status == Status::declined || outcome.status == Status::invalid) continue;
    if (outcome.status != Status::done) break;
    std::vector<Answer> right = reference_answers(*test);
    if (!judge_case(*test, right, outcome.answers, variant.accuracy)) continue;
    Diagnosis latest = diagnose_case(*test, outcome.answers, std::move(right));
    // Counts and places would be taken for those of the case that is shown.
    latest.closest.reset();
    latest.box.reset();
    if (latest.near) latest.near->rest.clear();
    latest.confirmed_on = describe(*test);
    for (const Diagnosis& earlier : all) {
      if (auto both = confirmation::agreed(earlier, latest)) return std::move(*both);
      if (auto both = confirmation::agreed(latest, earlier)) return std::move(*both);
    }
    all.push_back(std::move(latest));
    const auto is_blank = [](const Diagnosis& each) { return confirmation::offered_by(each).empty(); };
    if (all.size() == most_diagnoses - 1 && std::ranges::all_of(all, is_blank)) break;
  }
  Diagnosis none{.structure = {all.empty() ? "no fresh, larger case failed"
                                           : "no two fresh, larger cases agreed on one"}};
  if (!all.empty()) std::ranges::copy(all.front().structure, std::back_inserter(none.structure));
  return none;
}
