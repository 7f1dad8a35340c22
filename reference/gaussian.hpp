#pragma once

#include "ops/case.hpp"

namespace pixelproof::reference {

/// One axis' weights. The size is odd.
std::vector<float> gaussian_weights(double sigma, int size);

/// The flags of the separable filter that a Gaussian's flags stand for.
Flags filter_flags_of_gaussian(const Flags& flags);

}  // namespace pixelproof::reference
