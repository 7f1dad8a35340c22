#pragma once

#include <pixelproof/binning.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof::binning_op {

inline const Integer factor{
    {"factor", "The side of a block"}, BinningParameters{}.factor, Parameter::Range{1, 16}};

}  // namespace pixelproof::binning_op
