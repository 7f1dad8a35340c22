// Explains an image of levels by faults and by other flags; and says how the errors are spread when none
// fits.
#pragma once

#include "proptests/diagnose/diagnosis.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof {

Diagnosis diagnose_pixels(const PixelDefinition& definition, const Job& job, const Image& right,
                          const Image& got);

}  // namespace pixelproof
