#include "proptests/diagnose/linear.hpp"

#include <numeric>

namespace pixelproof {
namespace {

/// What to divide a row by, so that it is the pass which a kernel would have: whole numbers with no common
/// factor, or else weights that sum to 1, or else a least weight of 1.
double unit_of(const Grid& row, bool is_whole) {
  double sum = 0;
  double magnitude = 0;
  double least = HUGE_VAL;
  std::int64_t factor = 0;
  for (const double weight : row.values) {
    sum += weight;
    magnitude += std::fabs(weight);
    if (weight != 0) least = std::min(least, std::fabs(weight));
    if (is_whole) factor = std::gcd(factor, std::llround(weight));
  }
  if (is_whole) return std::copysign(static_cast<double>(factor), sum);
  return std::fabs(sum) > magnitude / 1024 ? sum : least;
}

}  // namespace

Grid Linear::table() const {
  if (passes.size() == 1) return passes.front();
  Grid products{width(), height()};
  for (const double down : passes.back().values) {
    for (const double across : passes.front().values) products.values.push_back(across * down);
  }
  return products;
}

WeightedSum Linear::as_sum() const {
  WeightedSum sum{table(), anchor_x, anchor_y, offset};
  for (double& weight : sum.weights.values) weight /= divisor;
  return sum;
}

bool Linear::separate() {
  if (passes.size() == 2) return true;
  const Grid& all = passes.front();
  const auto largest = std::ranges::max_element(all.values, {}, [](double each) { return std::fabs(each); });
  if (all.width == 1 || all.height == 1 || *largest == 0) return false;
  const auto [y, x] = std::div(static_cast<int>(largest - all.values.begin()), all.width);
  Grid row{all.width, 1, {largest - x, largest - x + all.width}};
  const double unit = unit_of(row, std::ranges::all_of(all.values, [](double each) {
                                return each == std::trunc(each) && std::fabs(each) < 0x1p31;
                              }));
  Grid column{1, all.height};
  for (int j = 0; j < all.height; ++j) column.values.push_back(all.at(x, j) * unit / *largest);
  for (double& weight : row.values) weight /= unit;
  for (int j = 0; j < all.height; ++j) {
    for (int i = 0; i < all.width; ++i) {
      // A table of f32 has rounded each product.
      if (std::fabs(row.values[i] * column.values[j] - all.at(i, j)) > std::fabs(*largest) * 0x1p-20)
        return false;
    }
  }
  passes = {row, column};
  return true;
}

double Linear::divisor_of(const Grid& pass) const {
  const double sum = std::accumulate(pass.values.begin(), pass.values.end(), 0.0);
  return sum > 1 && sum == std::trunc(sum) && std::fmod(divisor, sum) == 0 ? sum : 1;
}

}  // namespace pixelproof
