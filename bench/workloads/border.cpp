#include <fmt/format.h>

#include "bench/draw.hpp"

namespace pixelproof::border_op {
namespace {

RandomWorkload border(Type type, int channels) {
  return {
      .op = "border",
      .flags = {{"top", "17"}, {"bottom", "17"}, {"left", "17"}, {"right", "17"}, {"border", "reflect101"}},
      .type = type,
      .channels = {channels},
      .for_peers = {{"border", "replicate"}}};
}

const bool registered =
    register_workloads({
        border(Type::u8, 1).named("border-u8x1", Suite::quick),
        border(Type::u8, 3).named("border-u8x3", Suite::headline),
        border(Type::f32, 1).named("border-f32x1", Suite::full),
        border(Type::u8, 1).with({{"border", "constant"}}).named("border-u8x1-constant", Suite::full),
    }) &&
    register_workloads(border(Type::u8, 1).neighbours("border-u8x1"));

Draw draw_padding(Dice& dice) {
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  Draw draw = draw_images(dice, type, channels, {2.5 * channels * size_of(type)});
  const int most = std::max(static_cast<int>(std::min(draw.shape.width, draw.shape.height)) / 8, 1);
  const int pad = dice.between(1, std::min(dice.pick<int>({{5, 4}, {4, 32}, {1, 200}}), most));
  if (draw.images > 1 && dice.chance(draw.placement.inputs.ragged ? 70 : 10)) {
    const auto rounded_up = [](std::int64_t side) { return (side + 31) / 32 * 32; };
    draw.flags["stack"] = fmt::format("{}x{}", rounded_up(draw.shape.width), rounded_up(draw.shape.height));
    draw.placement.output.ragged = false;
    draw.detail = "stack";
  } else {
    const bool is_even = dice.chance(70);
    for (const char* side : {"top", "bottom", "left", "right"})
      draw.flags[side] = std::to_string(is_even ? pad : dice.between(0, pad));
    draw.detail = fmt::format("{}{}", is_even ? "pad" : "upto", pad);
  }
  draw_border(dice, draw);
  draw.detail += "-" + draw.flags["border"];
  return draw;
}

const bool drawn = register_draw("border", draw_padding);

}  // namespace
}  // namespace pixelproof::border_op
