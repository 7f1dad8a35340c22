// Weights that smooth, as a row times a column of 24-bit fractions. A Gaussian's are exactly that. Others are
// near it, such as a table that was rounded after an outer product, and the difference becomes part of the
// doubt.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <pixelproof/filter.hpp>

namespace pixelproof {

/// Values have 24 fraction bits, and include the rounding's half.
struct SmoothingPlan {
  static constexpr int longest = 113;
  static constexpr double unit = 0x1p24;

  /// The true value lies below a sum that starts at `start`, and above that less `doubt`.
  struct Margins {
    unsigned start, doubt;
  };

  Window window;
  Margins coarse;  ///< For the six highest products of bytes.
  Margins fine;    ///< For all twelve. With no doubt, the sum is exact.
  unsigned across[longest], down[longest];

  [[nodiscard]] bool is_exact() const { return fine.doubt == 0; }

  static std::optional<SmoothingPlan> of(const FilterProblem& problem, const Weights& weights) {
    const Window window = weights.window;
    if (std::max(window.width, window.height) > longest || problem.delta != 0) return std::nullopt;
    const auto for_each_weight = [&](auto visit) {
      for (int j = 0; j < window.height; ++j) {
        for (int i = 0; i < window.width; ++i) visit(i, j, problem.weight(weights, i, j));
      }
    };
    if (std::ranges::min(std::span(weights.values, problem.count_of(window))) < 0) return std::nullopt;
    double columns[longest] = {};
    double rows[longest] = {};
    double total = 0;
    for_each_weight([&](int i, int j, double weight) { columns[i] += weight, rows[j] += weight; });
    for (int j = 0; j < window.height; ++j) total += rows[j];
    // So no sum reaches 2^32, and no result needs a clamp.
    if (total == 0 || total / problem.divisor > 1.0001) return std::nullopt;

    SmoothingPlan plan{window};
    const auto fraction = [](double value) {
      return static_cast<unsigned>(std::min(std::rint(value * unit), unit - 1));
    };
    for (int i = 0; i < window.width; ++i) plan.across[i] = fraction(columns[i] / total);
    double dropped = 0;  // The most that the six lowest products add.
    for (int j = 0; j < window.height; ++j) {
      const unsigned weight = plan.down[j] = fraction(rows[j] / problem.divisor);
      dropped += (weight & 0xff) + (weight >> 8 & 0xff) + (weight >> 16);
    }
    double under = 0;
    double over = 0;
    for_each_weight([&](int i, int j, double weight) {
      const double product = static_cast<double>(plan.across[i]) * plan.down[j];
      const double rest = problem.divisor == 1 ? weight * unit * unit - product
                                               : std::fma(-product, problem.divisor, weight * unit * unit);
      under += std::max(rest, 0.0), over += std::max(-rest, 0.0);
    });
    const auto units = [&](double rest) { return rest * 255 / unit / problem.divisor; };
    if (units(under + over) > unit / 512) return std::nullopt;

    // Two units cover the fine sum's floor and these doubles, and make the bounds strict.
    const unsigned half = problem.rounding == Rounding::toward_zero ? 0 : 1 << 23;
    const auto margins = [&](double more) {
      const auto above = static_cast<unsigned>(std::ceil(more + units(under))) + 2;
      return Margins{half + above, above + static_cast<unsigned>(std::ceil(units(over))) + 2};
    };
    plan.coarse = margins(dropped);
    plan.fine = under + over == 0 ? Margins{half, 0} : margins(0);
    return plan;
  }

  /// One for each set of weights, or none.
  static std::vector<SmoothingPlan> all_of(const FilterProblem& problem) {
    std::vector<SmoothingPlan> plans;
    if (problem.in.type != Type::u8 || problem.out.type != Type::u8) return plans;
    for (const Weights& weights : problem.host_weights()) {
      const std::optional<SmoothingPlan> plan = of(problem, weights);
      if (!plan) return {};
      plans.push_back(*plan);
    }
    return plans;
  }
};

}  // namespace pixelproof
