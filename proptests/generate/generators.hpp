// Pieces that the operators' generators share. Uniform noise misses most faults, so each aims at a hard
// class.
#pragma once

#include "ops/weights.hpp"
#include "proptests/generate/draw.hpp"

namespace pixelproof {

struct Size {
  int width, height;
};

int draw_divisor(Draw& draw);
/// A finite `f32`: often small and dyadic, so that results tie.
float draw_coefficient(Draw& draw);

Type draw_type(Draw& draw);
int draw_channels(Draw& draw);

/// A size of at most about `most_pixels`, often next to a warp's or a tile's edge.
Size draw_size(Draw& draw, std::int64_t most_pixels);

Image draw_image(Draw& draw, const Shape& shape);

Arrangement draw_arrangement(Draw& draw, bool ragged);

/// A case with its placement, and `items` that are still empty.
Case draw_batch(Draw& draw, std::string op);

/// A size for each item: all the same, unless the batch is ragged. Most cases keep to `most_samples`.
std::vector<Size> draw_sizes(Draw& draw, const Case& test, std::int64_t most_samples, int channels = 1);

/// Gives each item one input, of its own size.
void draw_inputs(Draw& draw, Case& test, const std::vector<Size>& sizes, Type type, int channels);

/// One channel of `u8`, 0 or 255.
Image draw_mask(Draw& draw, Size size);
/// Components that cross the corners of tiles. None winds, since a kernel that spreads labels a pixel at a
/// time would then seem to hang.
Image draw_mask_across_tiles(Draw& draw, Size size);

WeightTable tabulate(Size size, const std::function<float(int x, int y)>& weight);

/// Each of these adds flags, or leaves the default.
void draw_rounding(Draw& draw, Flags& flags);
void draw_border(Draw& draw, Flags& flags, Type type, int channels);
void draw_anchor(Draw& draw, Flags& flags, Size window);

/// A window's size, of up to `largest_side`; a small one for an image that spans tiles.
Size draw_window(Draw& draw, int largest_side);

/// A small image, for a law.
Image draw_small_image(Draw& draw, Type type, int channels);

/// Whether the case gives each image parameters of its own.
bool draw_per_image(Draw& draw, Case& test);

}  // namespace pixelproof
