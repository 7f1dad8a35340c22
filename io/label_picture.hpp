#pragma once

#include "ops/case.hpp"

namespace pixelproof {

/// Each component in a colour of its own, on black, with its box in white. A batch's images stand one below
/// another.
Image label_picture(const std::vector<Answer>& answers);

}  // namespace pixelproof
