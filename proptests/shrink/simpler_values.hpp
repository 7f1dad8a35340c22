#pragma once

#include "ops/parameter.hpp"

namespace pixelproof {

/// Strictly simpler texts for a parameter, by its kind.
Names simpler_values(const Parameter& parameter, const std::string& text);

}  // namespace pixelproof
