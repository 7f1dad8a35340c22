#include <pixelproof/label.hpp>

#include "proptests/generate/labels.hpp"
#include "proptests/properties.hpp"

namespace pixelproof::label_stats_op {
namespace {

Case generate(Draw& draw) {
  Case test = draw_batch(draw, LabelStatsProblem::op);
  const bool is_volume = draw.one_in(5);
  if (is_volume) test.flags["volume"] = "";
  draw_label_images(draw, test, is_volume ? draw_slices(draw, test) : draw_sizes(draw, test, 2600));
  return test;
}

const bool attached = attach(LabelStatsProblem::op, {.generate = generate});

}  // namespace
}  // namespace pixelproof::label_stats_op
