#include "bench/draw.hpp"

namespace pixelproof::binning_op {
namespace {

const bool registered = register_workloads({RandomWorkload{"binning"}.named("binning-u8x1", Suite::quick)});

Draw draw_binning(Dice& dice) {
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  Draw draw = draw_images(dice, type, channels, {.bytes = 1.25 * channels * size_of(type)});
  draw.flags["factor"] = dice.pick<const char*>({{6, "2"}, {1, "3"}, {3, "4"}});
  draw.detail = "by" + draw.flags["factor"];
  return draw;
}

const bool drawn = register_draw("binning", draw_binning);

}  // namespace
}  // namespace pixelproof::binning_op
