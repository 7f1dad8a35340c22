// How kernels get a colour conversion wrong. Its flags are searched apart.
#pragma once

#include "proptests/diagnose/suspects.hpp"

namespace pixelproof::color_op {

Staged stages(const PixelDefinition& definition, const Job& job, const Image& got);

}  // namespace pixelproof::color_op
