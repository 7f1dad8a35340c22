// The definition of `color` in its two steps, for models of kernels that get the second one wrong.
#pragma once

#include <array>

#include <pixelproof/color.hpp>

#include "ops/case.hpp"

namespace pixelproof::color_op {

/// An output sample is one component of the standard's map, of three input components. They may be means, in
/// sixteenths.
struct Source {
  std::array<double, 3> components;
  int wanted;
};

/// For each sample of a region of the output.
std::vector<Source> sources_of(const std::vector<Image>& planes, const ColorParameters& parameters,
                               const Region& region);

/// For each component of the map, its three factors and then its constant, each to a double's precision.
std::array<std::array<double, 4>, 3> terms_of(const Job& job);

}  // namespace pixelproof::color_op
