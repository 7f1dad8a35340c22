#pragma once

#include <pixelproof/border.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof::border_op {

inline Integer pad(const std::string& side) {
  return {{.name = side, .help = "Pixels to add at the " + side, .per_image = true},
          0,
          Parameter::Range{0, INT_MAX}};
}

inline const Integer top = pad("top"), bottom = pad("bottom"), left = pad("left"), right = pad("right");
inline const Pair stack =
    Pair::size({"stack", "Pad any number of images to this size, as one tensor"}, {1, INT_MAX});

inline Pads pads_of(const Flags& flags) { return {top(flags), left(flags)}; }

}  // namespace pixelproof::border_op
