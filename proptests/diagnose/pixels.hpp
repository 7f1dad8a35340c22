// Tries suspects alone, in pairs and in threes; and says where the errors lie when none fits.
#pragma once

#include "proptests/diagnose/diagnosis.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof {

Diagnosis diagnose_pixels(const PixelDefinition& definition, const Job& job, const Image& right,
                          const Image& got);

}  // namespace pixelproof
