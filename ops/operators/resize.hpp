#pragma once

#include <pixelproof/resize.hpp>

#include "ops/shared_parameters.hpp"

namespace pixelproof {

constexpr auto names_of(ResizeFilter /*tag*/) { return words("nearest", "linear", "cubic", "area"); }
constexpr auto names_of(Mapping /*tag*/) { return words("half-pixel", "corner", "ends"); }
constexpr auto names_of(Edge /*tag*/) { return words("clamp", "drop"); }

namespace resize_op {

inline const Pair size = Pair::size({"size", "The output's", Parameter::Form::required}, {1, INT_MAX});
inline const Choice<ResizeFilter> filter{{"filter", "The weights"}, "NAME", Resampling{}.filter};
inline const Choice<Mapping> mapping{
    {"mapping", "Where an output's centre lies"}, "NAME", Resampling{}.mapping};
inline const Toggle antialias{{"antialias", "Widen the filter by the ratio of a reduction"}};
inline const Choice<Edge> edge{
    {"edge", "What becomes of a tap outside the image"}, "RULE", Resampling{}.edge};
inline const Real cubic{{"cubic", "The cubic's A"}, Resampling{}.cubic, Parameter::Range{-1, 0}};
inline const Toggle fit{{"fit", "Keep the aspect ratio, and centre the picture"}};
inline const SampleValues value{{"value", "Around a fitted picture: one number, or one for each channel"}};
inline const Reals mean{{"mean", "Subtracted from each sample: likewise"}, 0};
inline const Reals deviation{{"std", "What it is then divided by: likewise"}, 1};

inline Resampling resampling_of(const Flags& flags) {
  return {filter(flags), mapping(flags), antialias(flags), edge(flags), cubic(flags)};
}

inline ResizeParameters parameters_of(const Flags& flags, Type type) {
  return {resampling_of(flags), fit(flags),       value(flags, type),
          mean(flags),          deviation(flags), parameter::rounding(flags)};
}

/// Why its parts cannot go together. Empty when they can.
inline std::string conflict_in(const Resampling& how) {
  const bool is_centred = how.mapping == Mapping::half_pixel;
  if (how.antialias && (how.filter == ResizeFilter::nearest || how.filter == ResizeFilter::area))
    return "antialias cannot go with the filter " + std::string(name_of(how.filter));
  if (!is_centred && (how.antialias || how.filter == ResizeFilter::area))
    return std::string(how.antialias ? "antialias" : "the filter area") +
           " needs the mapping half-pixel, not " + std::string(name_of(how.mapping));
  return "";
}

}  // namespace resize_op
}  // namespace pixelproof
