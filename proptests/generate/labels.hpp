// What the generators of the operators with labels share.
#pragma once

#include "proptests/generate/generators.hpp"

namespace pixelproof {

/// Makes the case's items the slices of a volume, and gives their sizes.
std::vector<Size> draw_slices(Draw& draw, Case& test);

/// Adds a label image of its size to each item, and mostly gives the largest label.
void draw_label_images(Draw& draw, Case& test, const std::vector<Size>& sizes);

}  // namespace pixelproof
