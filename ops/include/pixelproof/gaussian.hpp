#pragma once

#include <vector>

#include <pixelproof/filter.hpp>

namespace pixelproof {

/// A Gaussian's standard deviations in pixels, and its window. `{2}` is a sigma of 2 on both axes.
struct Bell {
  float sigma_x = 0;
  float sigma_y = sigma_x;
  int width = 0;  ///< Odd, and at most `largest_separable_side`. 0 means 2 ceil(3 sigma) + 1, up to that.
  int height = width;
};

struct GaussianParameters {
  PerImage<Bell> bell{};  ///< On the host, where the weights are worked out.
  Border border{};
  Rounding rounding = Rounding::nearest_even;
};

/// The separable `filter` with `gaussian_weights` on each axis.
PIXELPROOF_API CallInfo gaussian(const Images& in, const Images& out, const GaussianParameters& parameters,
                                 const Options& options = {});

/// Multiples of 2^-24 that sum to exactly 1. `size` is as a `Bell`'s width.
PIXELPROOF_API std::vector<float> gaussian_weights(float sigma, int size = 0);

/// What a Gaussian's variant is given: separable weights on the host, with no divisor or delta.
struct GaussianProblem : FilterProblem {
  static constexpr const char* op = "gaussian";
  std::span<const Bell> bells;  ///< One for each of `host_weights`, with its window filled in.
};

}  // namespace pixelproof
