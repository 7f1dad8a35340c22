// Explains an output as a whole if it can; or else part by part; or else as much of it as is sure.
#pragma once

#include "proptests/diagnose/diagnosis.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof {

/// Fills in `fits`, `near`, `box` and `implied`.
Diagnosis inquire(const PixelDefinition& definition, const Job& job, const Image& right, const Image& got);

/// Only the fits of the whole output, which takes less.
std::vector<Fit> exact_fits(const PixelDefinition& definition, const Job& job, const Image& right,
                            const Image& got);

}  // namespace pixelproof
