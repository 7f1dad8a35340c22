#include "proptests/diagnose/implied.hpp"

#include <bit>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "proptests/diagnose/least_squares.hpp"
#include "reference/border.hpp"
#include "runtime/random.hpp"

namespace pixelproof::recovery {
namespace {

using std::int64_t;

/// In standard errors. Of a thousand weights, one lies further off in a few fits of a thousand.
constexpr double chance = 4.5;

double weight_at(const WeightedSum& sum, int right, int down) {
  const int x = sum.anchor_x + right;
  const int y = sum.anchor_y + down;
  return x >= 0 && y >= 0 && x < sum.weights.width && y < sum.weights.height ? sum.weights.at(x, y) : 0;
}

/// The weights of `sum` on the window of `frame`.
std::vector<double> laid_on(const WeightedSum& frame, const WeightedSum& sum) {
  std::vector<double> values;
  for (int y = 0; y < frame.weights.height; ++y) {
    for (int x = 0; x < frame.weights.width; ++x)
      values.push_back(weight_at(sum, x - frame.anchor_x, y - frame.anchor_y));
  }
  return values;
}

bool are_within(const std::vector<double>& one, const std::vector<double>& other, double tolerance) {
  return std::ranges::equal(one, other, [&](double a, double b) { return std::fabs(a - b) <= tolerance; });
}

/// Without the outer rows and columns that hold nothing above `least`.
WeightedSum trimmed(const WeightedSum& sum, double least) {
  int left = sum.weights.width;
  int top = sum.weights.height;
  int right = 0;
  int bottom = 0;
  for (int y = 0; y < sum.weights.height; ++y) {
    for (int x = 0; x < sum.weights.width; ++x) {
      if (std::fabs(sum.weights.at(x, y)) <= least) continue;
      std::tie(left, right) = std::pair(std::min(left, x), std::max(right, x));
      std::tie(top, bottom) = std::pair(std::min(top, y), std::max(bottom, y));
    }
  }
  if (left > right) return sum;
  WeightedSum less{{right - left + 1, bottom - top + 1}, sum.anchor_x - left, sum.anchor_y - top, sum.offset};
  less.weights.values = laid_on(less, sum);
  return less;
}

std::vector<double> times_rounded(std::vector<double> values, double factor) {
  for (double& value : values) value = std::round(value * factor) + 0.0;
  return values;
}

/// Those over which the values are whole numbers, as far as can be told: the least, and the likeliest.
std::set<double> denominators_of(const std::vector<double>& values, double uncertainty, double divisor) {
  const auto suits = [&](double denominator) {
    return uncertainty * denominator < 0.2 &&
           std::ranges::all_of(
               values,
               [&](double value) {
                 return std::fabs(std::remainder(value * denominator, 1)) <=
                        (chance * uncertainty + 1e-7 * std::fabs(value)) * denominator;
               });
  };
  std::set<double> found;
  const auto first_of = [&](double start, auto next) {
    double each = start;
    while (each <= 65536 && !suits(each)) each = next(each);
    if (each <= 65536) found.insert(each);
  };
  first_of(1, [](double each) { return each + 1; });
  first_of(1, [](double each) { return each * 2; });
  first_of(1, [](double each) { return each * 10; });
  if (suits(divisor)) found.insert(divisor);
  return found;
}

class Recovery {
 public:
  Recovery(Scene& scene, const Scope& scope, const std::optional<Linear>& asked)
      : scene_(scene),
        scope_(scope),
        is_linear_(asked.has_value()),
        asked_(asked.value_or(Linear{{{1, 1, {1}}}})),
        wanted_(asked_.as_sum()) {}

  Recovered run(int most_weights, const std::optional<Theory>& hint) && {
    if (fit_scale({}) || !is_linear_) return std::move(result_);
    const int reach = std::max(asked_.width(), asked_.height());
    for (const int margin : std::set{0, 1, reach / 2 + 1, reach + 1}) {
      if ((asked_.width() + 2 * margin) * (asked_.height() + 2 * margin) > most_weights ||
          fit_weights(margin))
        break;
    }
    if (!hint) return std::move(result_);
    Theory early = *hint;
    std::erase_if(early, [&](int each) { return scene_.suspects()[each].stages >= stage::division; });
    for (const Theory& base : std::set{early, most_alike()}) {
      if (!base.empty()) fit_scale(base);
    }
    return std::move(result_);
  }

 private:
  /// `features(place)` gives a sample's row. Samples that were clamped say nothing, and those whose window
  /// leaves the image depend on the border, so they serve only when the others are too few.
  template <class Features>
  std::optional<Regression> fitted(const Window& window, std::size_t count, Features features,
                                   std::size_t least_rows = 4000) const {
    const Image& got = scene_.got;
    const std::size_t wanted = std::max(least_rows, 6 * count);
    const bool takes_all = got.samples() <= static_cast<int64_t>(2 * wanted);
    std::vector<double> rows;
    std::vector<double> targets;
    for (const bool takes_frame : {false, true}) {
      if (targets.size() >= 2 * count + 16) break;
      Random random(1);
      for (int64_t draw = 0; takes_all ? draw < got.samples()
                                       : draw < static_cast<int64_t>(25 * wanted) && targets.size() < wanted;
           ++draw) {
        const int64_t sample = takes_all ? draw : static_cast<int64_t>(random.next() % got.samples());
        const SamplePlace place(got, sample);
        const double target = got.get(sample);
        const bool is_clamped =
            std::isnan(target) || target <= lowest_of(got.type) || target >= highest_of(got.type);
        if (scope_[sample] == 0 || is_clamped ||
            in_frame(scene_.job.inputs[0], window, place.x, place.y) != takes_frame)
          continue;
        const std::vector<double> row = features(place);
        if (!std::isfinite(std::accumulate(row.begin(), row.end(), 0.0))) continue;
        rows.insert(rows.end(), row.begin(), row.end());
        targets.push_back(target);
      }
    }
    if (targets.size() < 2 * count + 16) return std::nullopt;
    std::optional<Regression> fit = regress(rows, targets);
    if (!fit) return fit;
    const auto largest = [](const std::vector<double>& values) {
      return std::fabs(std::ranges::max(values, {}, [](double each) { return std::fabs(each); }));
    };
    // One rounding leaves a deviation of 0.29, and two of 0.41.
    const double rounding =
        is_floating(got.type) ? std::ldexp(largest(targets), 2 - traits_of(got.type).digits) : 0.42;
    return fit->residual <= rounding && fit->uncertainty < largest(fit->weights) / 20 ? fit : std::nullopt;
  }

  /// The offsets to try with weights that stand in for the fitted ones. Truncation looks like one of -1/2.
  [[nodiscard]] std::set<double> offsets_for(const Regression& fit,
                                             const std::vector<double>& weights) const {
    double offset = fit.intercept;
    for (std::size_t index = 0; index < weights.size(); ++index)
      offset += (fit.weights[index] - weights[index]) * fit.means[index];
    const double grain =
        is_floating(scene_.got.type) ? std::exp2(std::ceil(std::log2(fit.residual + 1e-30))) : 1.0 / 64;
    std::set<double> offsets{std::round(offset / grain) * grain + 0.0};
    if (!is_floating(scene_.got.type) && std::fabs(offset + 0.5 - asked_.offset) < 0.1)
      return {asked_.offset};
    for (const double near : {offset, offset + 0.5}) {
      if (std::fabs(near - std::round(near)) < 0.3) offsets.insert(std::round(near) + 0.0);
    }
    return offsets;
  }

  int accused(Cause cause, stage::Set stages, std::function<void(Linear&)> edit) {
    return accused(editing(std::move(cause), stages, std::move(edit)));
  }

  int accused(Suspect suspect) {
    suspect.kind = Suspect::Kind::fitted;
    scene_.add({std::move(suspect)});
    return static_cast<int>(scene_.suspects().size()) - 1;
  }

  void propose(const Theory& theory, const std::set<double>& offsets) {
    result_.theories.push_back(theory);
    for (const double offset : offsets) {
      if (offset == asked_.offset) continue;
      const Cause cause{"other-offset", fmt::format("it adds {:.6g}, not {:.6g}", offset, asked_.offset)};
      if (!offset_suspects_.contains(offset)) {
        offset_suspects_[offset] =
            is_linear_
                ? accused(cause, stage::offset, [offset](Linear& kernel) { kernel.offset = offset; })
                : accused({cause, stage::shift, [offset](Model& model) { model.store.added = offset; }});
      }
      result_.theories.push_back(scene_.with(theory, offset_suspects_[offset]));
    }
  }

  /// `is_alike` tells of the weights, and `offsets` are those that go with the weights asked for.
  void record(const WeightedSum& found, const Regression& fit, double uncertainty, bool is_alike,
              const std::set<double>& offsets) {
    const bool is_shifted = std::ranges::none_of(offsets, [&](double offset) {
      return std::fabs(offset - asked_.offset) <= (is_floating(scene_.got.type) ? 4 * fit.residual : 0.6);
    });
    result_.implied = {wanted_, found, asked_.divisor, uncertainty, fit.residual, !is_alike || is_shifted};
  }

  /// The output against a theory's sums.
  [[nodiscard]] std::optional<Regression> line_for(const Theory& theory, std::size_t rows) const {
    const Values values = scene_.values_of(theory);
    return fitted(
        scene_.window, 1,
        [&](const SamplePlace& place) {
          return std::vector{values({place.x, place.y, 1, 1})[place.channel] - asked_.offset};
        },
        rows);
  }

  /// A wrong scale or offset hides from the search what it gains by finding the right samples and weights.
  [[nodiscard]] Theory most_alike() const {
    constexpr stage::Set placing = stage::addressing | stage::decoding | stage::anchor | stage::window;
    if (asked_.width() * asked_.height() > largest_table) return {};
    for (int each = 0; each < std::ssize(scene_.suspects()); ++each) {
      if ((scene_.suspects()[each].stages & ~placing) == 0 && line_for({each}, 48)) return {each};
    }
    return {};
  }

  /// Says whether that is all there is to find.
  bool fit_scale(const Theory& base) {
    const auto fit =
        line_for(base, !is_linear_ || asked_.width() * asked_.height() > largest_table ? 1000 : 4000);
    if (!fit) return false;
    const double gain = fit->weights[0];
    const bool is_alike = std::fabs(gain - 1) <= chance * fit->uncertainty;
    WeightedSum found = wanted_;
    found.offset = fit->intercept;
    double largest = 0;
    for (double& weight : found.weights.values)
      largest = std::max(largest, std::fabs(weight)), weight *= gain;
    if (base.empty() && is_linear_)
      record(found, *fit, fit->uncertainty * largest, is_alike, offsets_for(*fit, {1}));
    const auto scaled = [&](double numerator, double denominator, const std::string& detail) {
      const int suspect = !is_linear_
                              ? accused(scaling({"other-scale", detail}, numerator, denominator))
                              : accused({"other-scale", detail}, stage::division, [=](Linear& kernel) {
                                  for (double& weight : kernel.passes.back().values) weight *= numerator;
                                  kernel.divisor *= denominator;
                                });
      propose(scene_.with(base, suspect), offsets_for(*fit, {numerator / denominator}));
    };
    const auto times = [](double factor) {
      return fmt::format("its results are {:.6g} times those asked for", factor);
    };
    if (is_alike) {
      propose(base, offsets_for(*fit, {1}));
    } else {
      // Any of the divisor, the gain and the one weight may be the simple number.
      if (const double divisor = std::round(asked_.divisor / gain);
          asked_.divisor > 1 && std::fabs(asked_.divisor / divisor - gain) <= chance * fit->uncertainty)
        scaled(asked_.divisor, divisor, fmt::format("it divides by {}, not {}", divisor, asked_.divisor));
      const double unit = wanted_.weights.values.size() == 1 ? wanted_.weights.values[0] : 1;
      for (const double denominator :
           denominators_of({gain * unit}, fit->uncertainty * std::fabs(unit), asked_.divisor)) {
        const double numerator = std::round(gain * unit * denominator);
        scaled(numerator, denominator * unit, times(numerator / (denominator * unit)));
      }
      scaled(gain, 1, times(gain));
    }
    // What lies beyond one rounding may be in the weights.
    return wanted_.weights.values.size() == 1 ||
           fit->residual < (is_floating(scene_.got.type) ? HUGE_VAL : 0.297);
  }

  bool fit_weights(int margin) {
    const Window window{asked_.width() + 2 * margin, asked_.height() + 2 * margin, asked_.anchor_x + margin,
                        asked_.anchor_y + margin};
    const Image& input = scene_.job.inputs[0];
    const auto fit = fitted(window, window.width * window.height, [&](const SamplePlace& place) {
      const Image under = reference::through_border(
          input, asked_.border,
          {place.x - window.anchor_x, place.y - window.anchor_y, window.width, window.height});
      std::vector<double> row(under.pixels());
      for (int64_t tap = 0; tap < under.pixels(); ++tap)
        row[tap] = under.get(tap * under.channels + place.channel);
      return row;
    });
    if (!fit) return false;
    const WeightedSum found{
        {window.width, window.height, fit->weights}, window.anchor_x, window.anchor_y, fit->intercept};
    const double tolerance = chance * fit->uncertainty;
    const std::vector<double> as_asked = laid_on(found, wanted_);
    const bool is_alike = are_within(fit->weights, as_asked, tolerance);
    record(margin == 0 ? found : trimmed(found, tolerance), *fit, fit->uncertainty, is_alike,
           offsets_for(*fit, as_asked));
    if (is_alike) propose({}, offsets_for(*fit, as_asked));
    if (!is_alike && !accuse_anchor(found, *fit, margin)) accuse_weights(found, *fit, as_asked);
    return true;
  }

  bool accuse_anchor(const WeightedSum& found, const Regression& fit, int margin) {
    WeightedSum moved = wanted_;
    for (moved.anchor_y = asked_.anchor_y - margin; moved.anchor_y <= asked_.anchor_y + margin;
         ++moved.anchor_y) {
      for (moved.anchor_x = asked_.anchor_x - margin; moved.anchor_x <= asked_.anchor_x + margin;
           ++moved.anchor_x) {
        if (!are_within(fit.weights, laid_on(found, moved), chance * fit.uncertainty)) continue;
        const std::pair anchor(moved.anchor_x, moved.anchor_y);
        propose({accused({"shifted-anchor", fmt::format("its anchor is {},{}", anchor.first, anchor.second)},
                         stage::anchor,
                         [=](Linear& kernel) { std::tie(kernel.anchor_x, kernel.anchor_y) = anchor; })},
                offsets_for(fit, laid_on(found, moved)));
        return true;
      }
    }
    return false;
  }

  void accuse_weights(const WeightedSum& found, const Regression& fit, const std::vector<double>& as_asked) {
    const auto accuse_as = [&](std::vector<Grid> passes, double divisor, double step) {
      const Linear kernel{std::move(passes), found.anchor_x, found.anchor_y, divisor};
      const std::vector<double> weights = kernel.as_sum().weights.values;
      const bool is_quantised =
          step >= 16 && step != asked_.divisor && std::has_single_bit(static_cast<unsigned>(step)) &&
          are_within(weights, as_asked, std::min(1.5 / step, std::ranges::max(as_asked) / 4));
      const Cause cause =
          is_quantised ? Cause{"quantised-weights", fmt::format("its weights are multiples of 1/{}", step)}
                       : Cause{"other-weights", "its weights are those that the output implies"};
      const auto edit = [kernel](Linear& changed) {
        std::tie(changed.passes, changed.anchor_x, changed.anchor_y, changed.divisor) =
            std::tie(kernel.passes, kernel.anchor_x, kernel.anchor_y, kernel.divisor);
      };
      propose({accused(cause, stage::anchor | stage::window | stage::weights | stage::division, edit)},
              offsets_for(fit, weights));
    };
    const auto [width, height, values] = found.weights;
    for (const double denominator : denominators_of(values, fit.uncertainty, asked_.divisor))
      accuse_as({{width, height, times_rounded(values, denominator)}}, denominator, denominator);
    // Products of two lines that each sum to 1 are too fine to tell, but their sums give the lines.
    std::vector<double> lines(width + height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x)
        lines[x] += found.weights.at(x, y), lines[width + y] += found.weights.at(x, y);
    }
    for (const double each :
         denominators_of(lines, fit.uncertainty * std::sqrt(std::max(width, height)), 256)) {
      const std::vector<double> whole = times_rounded(lines, each);
      accuse_as({{width, 1, {whole.begin(), whole.begin() + width}},
                 {1, height, {whole.begin() + width, whole.end()}}},
                each * each, each);
    }
    accuse_as({found.weights}, 1, 0);
  }

  Scene& scene_;
  const Scope& scope_;
  bool is_linear_;
  Linear asked_;  ///< Or else one that changes nothing, and comes after the operator.
  WeightedSum wanted_;
  Recovered result_;
  std::map<double, int> offset_suspects_;
};

}  // namespace
}  // namespace pixelproof::recovery

pixelproof::Recovered pixelproof::recover(Scene& scene, const Scope& scope,
                                          const std::optional<Linear>& asked, int most_weights,
                                          const std::optional<Theory>& hint) {
  if (asked && scene.got.pixels() != scene.job.inputs[0].pixels()) return {};
  return recovery::Recovery(scene, scope, asked).run(most_weights, hint);
}
