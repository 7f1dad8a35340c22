#pragma once

#include <pixelproof/gaussian.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof::gaussian_op {

inline const Reals sigma{{.name = "sigma",
                          .help = "The standard deviation in pixels: one, or one for each axis",
                          .form = Parameter::Form::required,
                          .per_image = true},
                         "S|SX,SY"};
inline const Pair size =
    Pair::size({.name = "size", .help = "The window: odd, and by default 2 ceil(3 S) + 1", .per_image = true},
               {1, largest_separable_side});

/// With its window filled in.
PIXELPROOF_API Bell bell_of(const Flags& flags);

}  // namespace pixelproof::gaussian_op
