// The sums under windows, as balls.
#pragma once

#include <pixelproof/filter.hpp>

#include "ops/host_image.hpp"
#include "reference/ball.hpp"

namespace pixelproof::reference {

/// An error bound needs the sum of the terms' magnitudes.
enum class Terms { as_they_are, magnitudes };

// `padded` is from `padded_for_windows`.
Balls box_sum_balls(const Image& padded, const Window& window, Terms terms);
Balls weighted_sum_balls(const Image& padded, const Weights& weights, bool flip, Terms terms);
Balls separable_sum_balls(const Image& padded, const Weights& weights, bool flip, Terms terms);

}  // namespace pixelproof::reference
