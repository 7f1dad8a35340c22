#pragma once

#include <pixelproof/filter.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof::filter_op {

inline const Real delta{{"delta", "Added last"}, FilterParameters{}.delta};
inline const Toggle flip{{"flip", "Turn the weights by 180 degrees"}};

/// The table must outlive them.
inline Weights weights_of(const WeightTable& table, const Flags& flags) {
  return {table.values.data(), parameter::anchored(table.width, table.height, flags)};
}

inline FilterParameters parameters_of(const Flags& flags, Type type, const PerImage<Weights>& weights = {}) {
  return {weights,
          parameter::divisor(flags),
          delta(flags),
          flip(flags),
          parameter::whole_border(flags, type),
          parameter::rounding(flags)};
}

}  // namespace pixelproof::filter_op
