// Compares images of levels.
#pragma once

#include "harness/compare/compare.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof {

std::optional<Mismatch> judge_pixels(const PixelDefinition& definition, const Job& job, const Image& right,
                                     const Image& got, Accuracy claim);

/// Each pixel's largest got - right, in LSB for integers and in ULP for floats. Where just one is NaN, it is
/// NaN.
std::vector<double> pixel_errors(const Image& right, const Image& got);

/// The shortest text that tells this sample from any other.
std::string sample_text(const Image& image, std::int64_t sample);

}  // namespace pixelproof
