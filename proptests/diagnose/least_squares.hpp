#pragma once

#include <optional>
#include <vector>

namespace pixelproof {

struct Regression {
  std::vector<double> weights;
  double intercept;
  double uncertainty;         ///< The largest standard error of a weight.
  double residual;            ///< The standard deviation of what is left.
  std::vector<double> means;  ///< Of each feature, over the rows that were kept.
};

/// `features` has a row for each target. Up to a tenth of the rows may be left out, as some other fault's.
/// Nothing, when the rows do not determine the weights.
std::optional<Regression> regress(const std::vector<double>& features, const std::vector<double>& targets);

}  // namespace pixelproof
