#pragma once

#include <pixelproof/filter.hpp>

#include "reference/exact.hpp"

namespace pixelproof::reference {

/// The weighted sum of each window of one channel from `under_windows`.
Exact weighted_sums(const Exact& samples, const Weights& weights, bool flip);

/// Each weighted sum / divisor + delta, for a region of the output.
std::vector<Exact> filter(const Image& in, const FilterParameters& parameters, const Region& region);

}  // namespace pixelproof::reference
