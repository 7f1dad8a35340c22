#pragma once

#include "reference/exact.hpp"

namespace pixelproof::reference {

/// The sum of each `width` x `height` window of one channel from `under_windows`.
Exact window_sums(const Exact& samples, int width, int height);

/// The mean of each window, for a region of the output.
std::vector<Exact> blur(const Image& in, const Window& window, const Border& border, const Region& region);

}  // namespace pixelproof::reference
