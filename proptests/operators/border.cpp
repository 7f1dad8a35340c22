#include "ops/operators/border.hpp"

#include <fmt/format.h>

#include "proptests/generate/generators.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::border_op {
namespace {

void draw_pads(Draw& draw, Flags& flags, bool stacked) {
  for (const std::string side : {"top", "left", "bottom", "right"}) {
    const bool across = side == "left" || side == "right";
    const int pad = draw.pick({0, 1, draw.between(0, 9), draw.between(0, across ? 70 : 20)});
    if (pad > 0 && (!stacked || side == "top" || side == "left")) flags[side] = std::to_string(pad);
  }
}

Case generate(Draw& draw) {
  Case test = draw_batch(draw, BorderProblem::op);
  const Type type = draw_type(draw);
  const int channels = draw_channels(draw);
  draw_border(draw, test.flags, type, channels);
  const bool per_image = draw_per_image(draw, test);
  const bool stacked = per_image && (!test.placement.inputs.ragged || draw.one_in(2));
  if (!per_image) draw_pads(draw, test.flags, false);

  const std::vector<Size> sizes = draw_sizes(draw, test, 3000, channels);
  Size canvas{1, 1};
  for (std::size_t item = 0; item < sizes.size(); ++item) {
    // Pads multiply the work on a long, thin image.
    const Size size{sizes[item].width,
                    draw.tile_scale > 0 ? sizes[item].height : std::min(sizes[item].height, 40)};
    test.items[item].inputs = {draw_image(draw, {type, size.width, size.height, channels})};
    if (per_image) draw_pads(draw, test.items[item].flags, stacked);
    const Pads pads = pads_of(test.job(item).flags);
    canvas = {std::max(canvas.width, pads.left + size.width),
              std::max(canvas.height, pads.top + size.height)};
  }
  if (stacked) {
    const int spare = draw.between(0, 5);
    test.flags["stack"] = fmt::format("{}x{}", canvas.width + spare, canvas.height + spare / 2);
    test.placement.output.ragged = false;
  }
  return test;
}

/// A window of one pixel, whose anchor lies outside it.
Linear linear(const Job& job) {
  const Pads pads = pads_of(job.flags);
  return {{{1, 1, {1}}}, pads.left, pads.top, 1, 0, parameter::whole_border(job.flags, job.inputs[0].type)};
}

const bool attached = attach(BorderProblem::op, {.generate = generate, .linear = linear});

}  // namespace
}  // namespace pixelproof::border_op
