// Parameters that several operators have. The drivers know these, and so what can go wrong with them.
#pragma once

#include <climits>

#include <pixelproof/filter.hpp>

#include "ops/parameter.hpp"

namespace pixelproof::parameter {

inline const Choice<Rounding> rounding{
    {"rounding", "How a result becomes an integer"}, "MODE", Rounding::nearest_even};
inline const Choice<BorderMode> border{{"border", "What lies outside the image"}, "MODE", Border{}.mode};
inline const SampleValues value{{"value", "The constant border: one number, or one for each channel"}};
inline const Pair anchor = Pair::point(
    {.name = "anchor", .help = "The output's place in the window; -1 is the centre", .per_image = true},
    Window{}.anchor_x);
inline const Integer divisor{
    {"divisor", "What the exact result is divided by"}, 1, Parameter::Range{1, INT_MAX}};
inline const OutputType to{{"to", "The output's type, if not the input's"}};
inline const WeightsParameter weights{
    {.name = "weights",
     .help = "A .npy array, or rows of text; up to " + std::to_string(largest_filter_side) + " a side",
     .form = Parameter::Form::positional,
     .per_image = true}};

/// `border` and `value` together, for an input of this type.
inline Border whole_border(const Flags& flags, Type type) { return {border(flags), value(flags, type)}; }

/// A window of this size, with its anchor.
inline Window anchored(int width, int height, const Flags& flags) {
  const auto [x, y] = anchor(flags);
  return {width, height, x, y};
}

}  // namespace pixelproof::parameter
