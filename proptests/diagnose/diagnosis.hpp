// Why a wrong answer is wrong.
#pragma once

#include <string>
#include <vector>

#include "ops/operator.hpp"

namespace pixelproof {

struct Cause {
  std::string name;    ///< Stable; docs/causes.md lists them.
  std::string detail;  ///< In words.
  /// A textbook fault, of the whole output. A library's convention excuses no other.
  bool is_usual = true;
  bool is_fitted = false;  ///< It has numbers that were taken from the output.
};

/// Causes that act together.
using Fit = std::vector<Cause>;

/// Each name once, in their order.
Names names_in(const std::vector<Fit>& fits);

/// Such as "in x 3 to 40, y 0 to 9".
std::string box_text(const Region& box);

/// What to change in the code.
std::string_view remedy_for(const std::string& cause);

/// The flags whose exact output lies nearest to a wrong one, and the error that they leave.
struct Closest {
  Flags flags;  ///< Only those that were searched, and that differ from their defaults.
  Fit causes;
  Names libraries;  ///< Those whose definition gives the same on the sampled pixels.
  std::int64_t wrong, samples;
  double largest_error, mean_error;
  double share_mended;  ///< Of the samples that were wrong for the flags asked.
  bool is_near;         ///< What is left is no more than inexact arithmetic leaves.
};

/// Causes that the output bears out, though they do not reproduce all of it.
struct NearMiss {
  Fit causes;
  double share;      ///< Of the wrong samples, those that they account for.
  std::string rest;  ///< What they leave, and where.
};

/// Row by row.
struct Grid {
  [[nodiscard]] double at(int x, int y) const { return values[y * width + x]; }
  bool operator==(const Grid&) const = default;

  int width = 0, height = 0;
  std::vector<double> values{};
};

/// An output is the weighted sum of its window, plus the offset.
struct WeightedSum {
  Grid weights;
  int anchor_x, anchor_y;
  double offset;
};

/// What least squares makes of an output, beside what was asked for.
struct Implied {
  WeightedSum asked, fitted;
  double divisor;      ///< That of the flags. Both sums have been divided by it.
  double uncertainty;  ///< The largest standard error of a weight.
  double residual;     ///< The root mean square of what the fit leaves.
  bool differs;        ///< By more than chance and rounding would make it.
};

struct Diagnosis {
  /// Each reproduces the output exactly, and needs all its causes to do so.
  std::vector<Fit> fits;
  /// How the errors are spread, for when nothing fits.
  std::vector<std::string> structure;
  std::optional<Closest> closest;
  std::optional<NearMiss> near;  ///< Only when nothing fits.
  std::optional<Region> box;     ///< Around the wrong samples.
  std::optional<Implied> implied;
  std::string confirmed_on;  ///< One of two fresh cases that both showed these causes.
};

inline Diagnosis wrong_stats() { return {{{{"wrong-stats", "the stats are wrong"}}}}; }

Diagnosis diagnose_item(const Operator& op, const Job& job, const Answer& right, const Answer& got);

/// Of the first item whose answer differs. Nothing, when there are no answers.
Diagnosis diagnose_case(const Case& test, const std::vector<Answer>& got, std::vector<Answer> right = {});

}  // namespace pixelproof
