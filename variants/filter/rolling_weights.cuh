// Weights of up to 17 a side as doubles, and what bounds the error of their sums.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include <pixelproof/filter.hpp>

#include "ops/sample_type.hpp"
#include "variants/common/kernel.cuh"
#include "variants/filter/lowest_bit.hpp"

namespace pixelproof {

struct RollingWeights {
  static constexpr int longest = 17;

  double columns[longest][longest]{};  ///< Each from its last row up. Separable weights have one.
  double across[longest]{};            ///< Of separable weights.
  int height;
  bool is_separable, is_signed;
  int mirrored = 0;  ///< So many columns equal their mirror images, and take those samples too. One is left.
  int spare_binades =
      -1;  ///< No sum rounds if the samples' exponents span at most so many. Integers span none.
  double gain = 0;
  /// A result errs by less than `share` of itself, and `reach` of the largest sample that makes a term
  /// negative.
  double share = 0, reach = 0;

  explicit RollingWeights(const FilterProblem& problem)
      : height(problem.on_host->window.height), is_separable(problem.separable) {
    const Weights& weights = *problem.on_host;
    const int width = weights.window.width;
    if (problem.separable) std::copy_n(weights.values, width, across);
    double sizes = 0;
    int finest = INT32_MAX / 2;
    bool is_symmetric = std::equal(across, across + width, std::reverse_iterator(across + width));
    for (int i = 0; i < width; ++i) {
      for (int j = 0; j < height; ++j) {
        const double weight = problem.weight(weights, i, j);
        columns[problem.separable ? 0 : i][height - 1 - j] =
            problem.separable ? weights.values[width + j] : weight;
        if (weight != 0) finest = std::min(finest, lowest_bit(weight));
        gain += weight / problem.divisor, sizes += std::fabs(weight);
        is_symmetric = is_symmetric && weight == problem.weight(weights, width - 1 - i, j);
      }
    }
    mirrored = is_symmetric ? (width - 1) / 2 : 0;
    is_signed = std::ranges::min(std::span(weights.values, problem.count_of(weights.window))) < 0;
    // Each rounding loses at most 2^-53 of the terms' magnitudes, and there are four besides the products.
    // With no negative weight, those magnitudes are the result and twice the negative terms.
    const int products = problem.separable ? width - mirrored + height : (width - mirrored) * height;
    const double of_magnitudes = (products + 6) * 0x1p-53;
    share = is_signed ? 0 : of_magnitudes;
    reach = (is_signed ? 1 : 2) * of_magnitudes * sizes / problem.divisor;
    const Type type = problem.in.type;
    const int sample_bits = is_floating(type) ? traits_of(type).digits : 8 * size_of(type);
    if (sizes > 0 && std::has_single_bit(static_cast<unsigned>(problem.divisor)))
      spare_binades = 52 - std::ilogb(sizes * (1 + 0x1p-40)) + finest - sample_bits;
  }

  /// As a function of j.
  [[nodiscard]] __device__ auto column(int i) const {
    return [last = columns[is_separable ? 0 : i] + height - 1, factor = is_separable ? across[i] : 1](int j) {
      return factor * last[-j];
    };
  }
};

/// Whether ordinary pictures leave few of their sums in doubt: the sums are exact, or else the weights are
/// long enough to miss the rounding boundaries, even on flat areas at simple levels.
inline bool doubles_seldom_tie(const FilterProblem& problem) {
  const RollingWeights weights(problem);
  constexpr int usual_binades = 12;
  if (weights.spare_binades >= (is_floating(problem.in.type) ? usual_binades : 0)) return true;
  const Type out = problem.out.type;
  const double boundary = !is_floating(out) && problem.rounding == Rounding::toward_zero ? 0 : 0.5;
  for (const double level : {1, 3, 255}) {
    const double result = level * weights.gain;
    int exponent = 0;
    const double steps =
        is_floating(out) ? std::ldexp(std::frexp(result, &exponent), traits_of(out).digits) : result;
    if (std::fabs(std::remainder(steps - boundary, 1)) < std::fabs(steps) * 0x1p-40) return false;
  }
  return std::ranges::any_of(std::span(problem.on_host->values, problem.count_of(problem.on_host->window)),
                             [](float weight) { return (std::bit_cast<unsigned>(weight) & 0xfff) != 0; });
}

/// `rolling-double` starts sooner than the tensor cores' kernels, which first lay out their weights.
inline bool is_too_small_for_tensors(const FilterProblem& problem) {
  const Window window = problem.on_host->window;
  const int64_t samples = problem.in.pixels * problem.in.channels;
  return samples <= 1 << 20 && samples * problem.count_of(window) <= 1 << 24 && has_fast_doubles() &&
         doubles_seldom_tie(problem);
}

}  // namespace pixelproof
