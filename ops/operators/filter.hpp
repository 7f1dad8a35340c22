#pragma once

#include <pixelproof/filter.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof::filter_op {

inline const Real delta{{"delta", "Added last"}, FilterParameters{}.delta};
inline const Toggle flip{{"flip", "Turn the weights by 180 degrees"}};
inline const WeightsParameter weights_x{{.name = "weights-x",
                                         .help = "For a separable filter: the weights along a row; up to " +
                                                 std::to_string(largest_separable_side),
                                         .per_image = true,
                                         .by_name = true}};
inline const WeightsParameter weights_y{
    {.name = "weights-y", .help = "And those down a column", .per_image = true, .by_name = true}};

inline bool is_separable(const Flags& flags) { return weights_x.is_in(flags) || weights_y.is_in(flags); }

/// The weights that the flags give, in either form: their values are as `Weights` holds them.
PIXELPROOF_API WeightTable table_in(const Flags& flags);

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
          parameter::rounding(flags),
          is_separable(flags)};
}

/// A call's problem, and the host memory that it points into.
class Checked {
 public:
  Checked(const Images& in, const Images& out, const FilterParameters& parameters, const Options& options);
  Checked(const Checked&) = delete;
  Checked& operator=(const Checked&) = delete;

  FilterProblem problem;

 private:
  std::vector<Weights> all_;
  std::vector<float> values_;
};

}  // namespace pixelproof::filter_op
