#pragma once

#include <pixelproof/convert.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof::convert_op {

inline const Real scale{{"scale", "What each sample is multiplied by"}, ConvertParameters{}.scale};
inline const Real offset{{"offset", "Added last"}, ConvertParameters{}.offset};

inline ConvertParameters parameters_of(const Flags& flags) {
  return {scale(flags), parameter::divisor(flags), offset(flags), parameter::rounding(flags)};
}

}  // namespace pixelproof::convert_op
