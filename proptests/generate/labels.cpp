#include "proptests/generate/labels.hpp"

#include <fmt/format.h>

#include "reference/label.hpp"
#include "runtime/hash.hpp"

namespace pixelproof {
namespace {

/// Labels from anywhere: in order, or scattered below `spread`, where some collide and so are not connected.
Image draw_labels(Draw& draw, Size size, Type type, std::uint64_t spread) {
  const bool each_pixel = draw.one_in(6);
  if (each_pixel) draw.aim("a label for each pixel");
  const auto mask_of = draw.tile_scale > 0 ? draw_mask_across_tiles : draw_mask;
  Image labels = each_pixel ? Image({type, size.width, size.height, 1})
                            : reference::label(mask_of(draw, size), 4, Join::nonzero);
  labels.type = type;
  const std::uint64_t seed = draw.seed();
  for (std::int64_t pixel = 0; pixel < labels.pixels(); ++pixel) {
    const auto label =
        static_cast<std::uint64_t>(each_pixel ? static_cast<double>(pixel + 1) : labels.get(pixel));
    labels.set(pixel, static_cast<double>(label == 0 || spread == 0
                                              ? label
                                              : spread - (label == 1 ? 0 : fold(seed, label) % spread)));
  }
  return labels;
}

}  // namespace

std::vector<Size> draw_slices(Draw& draw, Case& test) {
  test.placement.inputs.ragged = test.placement.output.ragged = false;
  test.items.resize(draw.tile_scale > 0 ? 2 : draw.pick({1, 2, 3, draw.between(2, 12)}));
  return draw_sizes(draw, test, 3000);
}

void draw_label_images(Draw& draw, Case& test, const std::vector<Size>& sizes) {
  const Type type = draw.pick({Type::s32, Type::s32, Type::u32});
  const auto spread =
      static_cast<std::uint64_t>(draw.pick({0.0, 0.0, 0.0, 5.0, 300.0, 70000.0, highest_of(type)}));
  if (spread != 0) draw.aim("labels with gaps");
  double largest = 0;
  for (std::size_t item = 0; item < sizes.size(); ++item) {
    const Image& labels = test.items[item].inputs.emplace_back(draw_labels(draw, sizes[item], type, spread));
    for (std::int64_t pixel = 0; pixel < labels.pixels(); ++pixel)
      largest = std::max(largest, labels.get(pixel));
  }
  if (!draw.one_in(4)) test.flags["largest"] = fmt::format("{}", static_cast<std::int64_t>(largest));
}

}  // namespace pixelproof
