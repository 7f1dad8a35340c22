// What a claim of `bounded` allows.
#pragma once

#include "reference/pixel_definition.hpp"

namespace pixelproof {

/// Looks at every sample of `got` that differs from `right`, and gives one that lies outside its error
/// interval: the first in the first tile that has any.
std::optional<std::int64_t> find_out_of_bounds(const PixelDefinition& definition, const Job& job,
                                               const Image& right, const Image& got);

}  // namespace pixelproof
