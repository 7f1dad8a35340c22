#pragma once

#include <pixelproof/blur.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof::blur_op {

inline const Pair size =
    Pair::size({.name = "size", .help = "The window", .form = Parameter::Form::required, .per_image = true},
               {1, largest_blur_side});

inline Window window_of(const Flags& flags) {
  const auto [width, height] = size(flags);
  return parameter::anchored(width, height, flags);
}

inline int area_of(const Flags& flags) { return size(flags)[0] * size(flags)[1]; }

}  // namespace pixelproof::blur_op
