#pragma once

#include <pixelproof/color.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof {

constexpr auto names_of(ColorFormat /*tag*/) { return words("rgb", "bgr", "gray", "nv12", "nv21", "i420"); }
constexpr auto names_of(ColorMatrix /*tag*/) { return words("bt601", "bt709", "bt2020"); }
constexpr auto names_of(ColorRange /*tag*/) { return words("limited", "full"); }
constexpr auto names_of(Chroma /*tag*/) { return words("repeat", "left", "center"); }

namespace color_op {

inline const Choice<ColorFormat> from{{"from", "The input's format", Parameter::Form::required}, "FORMAT"};
inline const Choice<ColorFormat> into{{"into", "The output's", Parameter::Form::required}, "FORMAT"};
inline const Choice<ColorMatrix> matrix{
    {.name = "matrix", .help = "YUV needs it, and gray has bt601 without it", .implied = "bt601"}, "NAME"};
inline const Choice<ColorRange> range{{"range", "YUV needs it too"}, "NAME"};
inline const Choice<Chroma> chroma{
    {"chroma", "Where a chroma sample lies"}, "PLACE", ColorParameters{}.chroma};

inline ColorParameters parameters_of(const Flags& flags) {
  return {from(flags),           into(flags),   matrix.if_given(flags),
          range.if_given(flags), chroma(flags), parameter::rounding(flags)};
}

}  // namespace color_op
}  // namespace pixelproof
