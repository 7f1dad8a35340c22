// A wrong output, for the eye.
#pragma once

#include "ops/host_image.hpp"

namespace pixelproof {

/// Red is too high, blue too low, and yellow a NaN; right pixels are black. `errors` has one for each pixel.
Image error_map(std::int64_t width, const std::vector<double>& errors);

struct CloseUp {
  Region region;  ///< Of the output.
  Image picture;
};

/// The input, the right output, that which was got and the errors, side by side and enlarged, around the
/// first wrong pixel.
CloseUp close_up(const Image& input, const Image& right, const Image& got, const std::vector<double>& errors);

}  // namespace pixelproof
