#include "proptests/diagnose/least_squares.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

namespace pixelproof {

std::optional<Regression> regress(const std::vector<double>& features, const std::vector<double>& targets) {
  using Eigen::Index;
  constexpr int most_passes = 4;
  const Index rows = std::ssize(targets);
  const Index count = std::ssize(features) / rows;
  // A column for each row: its features about their means, which keeps the normal equations well conditioned,
  // and then a 1.
  Eigen::MatrixXd all = Eigen::MatrixXd::Ones(count + 1, rows);
  all.topRows(count) = Eigen::Map<const Eigen::MatrixXd>(features.data(), count, rows);
  const Eigen::VectorXd centre = all.topRows(count).rowwise().mean();
  all.topRows(count).colwise() -= centre;
  Eigen::VectorXd wanted = Eigen::Map<const Eigen::VectorXd>(targets.data(), rows);
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(count + 1, count + 1);
  normal.selfadjointView<Eigen::Lower>().rankUpdate(all);

  Index kept = rows;
  for (int pass = 1;; ++pass) {
    const Eigen::LLT<Eigen::MatrixXd> factors(normal);
    if (factors.info() != Eigen::Success) return std::nullopt;
    const Eigen::VectorXd solution = factors.solve(all * wanted);
    const Eigen::VectorXd errors = (all.transpose() * solution - wanted).cwiseAbs();
    std::vector<double> sorted(errors.begin(), errors.end());
    std::ranges::sort(sorted);
    // Rounding alone leaves nothing beyond a few times the upper quartile.
    const double outlying =
        std::max({4 * sorted[rows * 3 / 4], sorted[rows - 1 - (kept - rows * 9 / 10)], 1e-9 * sorted.back()});
    if (pass < most_passes && sorted.back() > outlying) {
      for (Index row = 0; row < rows; ++row) {
        if (errors[row] <= outlying) continue;
        normal.noalias() -= all.col(row) * all.col(row).transpose();
        all.col(row).setZero();
        wanted[row] = 0;
        --kept;
      }
      continue;
    }
    const double residual = errors.norm() / std::sqrt(static_cast<double>(kept - count - 1));
    const Eigen::MatrixXd inverse = factors.solve(Eigen::MatrixXd::Identity(count + 1, count + 1));
    const Eigen::VectorXd means = centre + all.topRows(count).rowwise().sum() / static_cast<double>(kept);
    const double spread = std::sqrt(inverse.diagonal().head(count).maxCoeff());
    const double floor = 1e-9 * wanted.cwiseAbs().maxCoeff();
    if (!std::isfinite(spread + residual)) return std::nullopt;
    return Regression{{solution.begin(), solution.end() - 1},
                      solution[count] - solution.head(count).dot(centre),
                      spread * std::max(residual, floor),
                      residual,
                      {means.begin(), means.end()}};
  }
}

}  // namespace pixelproof
