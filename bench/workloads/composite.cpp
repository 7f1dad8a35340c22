#include <fmt/format.h>

#include "bench/draw.hpp"

namespace pixelproof::composite_op {
namespace {

RandomWorkload over(const std::string& alpha, Type type = Type::u8, int images = 16) {
  return {.op = "composite",
          .flags = {{"alpha-in", alpha}, {"alpha-out", alpha}},
          .type = type,
          .channels = {4, 4},
          .images = images};
}

const bool registered =
    register_workloads({
        over("premultiplied").named("composite-premultiplied", Suite::quick),
        over("straight").named("composite-straight", Suite::headline),
        RandomWorkload{.op = "composite", .channels = {3, 3, 1}}.named("composite-mask", Suite::headline),
        over("straight")
            .with({{"alpha-out", "premultiplied"}})
            .named("composite-straight-to-premultiplied", Suite::full),
        over("straight", Type::u16, 4).named("composite-straight-u16", Suite::full),
        over("straight", Type::f32, 2).named("composite-straight-f32", Suite::full),
    }) &&
    register_workloads(over("premultiplied").neighbours("composite-premultiplied"));

Draw draw_composite(Dice& dice) {
  const auto type = dice.pick<Type>({{70, Type::u8}, {8, Type::u16}, {15, Type::f32}, {7, Type::f16}});
  const bool masked = dice.chance(30);
  const int channels = masked ? draw_channels(dice) : dice.pick<int>({{1, 2}, {12, 4}});
  Draw draw = draw_images(dice, type, channels, {(3.0 * channels + (masked ? 1 : 0)) * size_of(type)});
  draw.inputs = [masked, one = draw.inputs](const Shape& shape, std::uint64_t seed) {
    std::vector<Image> layers = one(shape, seed);
    layers.push_back(std::move(one(shape, mix(seed)).front()));
    if (masked) layers.push_back(std::move(one({shape.type, shape.width, shape.height, 1}, ~seed).front()));
    return layers;
  };
  draw.detail = "mask";
  if (!masked) {
    const auto draw_alpha = [&] { return dice.chance(55) ? "straight" : "premultiplied"; };
    const std::string in = draw_alpha();
    const std::string out = dice.chance(75) ? in : draw_alpha();
    const auto* mode =
        dice.pick<const char*>({{15, "over"}, {1, "in"}, {1, "out"}, {1, "atop"}, {1, "xor"}, {1, "plus"}});
    draw.flags = {{"mode", mode}, {"alpha-in", in}, {"alpha-out", out}};
    draw.detail = fmt::format("{}-{}{}", mode, in, out == in ? "" : "-to-" + out);
  }
  draw_rounding(dice, draw);
  return draw;
}

const bool drawn = register_draw("composite", draw_composite);

}  // namespace
}  // namespace pixelproof::composite_op
