#include <fmt/format.h>

#include "bench/content.hpp"
#include "bench/draw.hpp"

namespace pixelproof::convert_op {
namespace {

RandomWorkload to_bytes() { return {"convert", {{"to", "u8"}, {"scale", "255"}}, Type::f32}; }

const bool registered =
    register_workloads({
        to_bytes().named("convert-f32-u8", Suite::quick),
        to_bytes().with({{"scale", "1"}}).named("convert-f32-u8-unscaled", Suite::full),
        RandomWorkload{"convert", {{"to", "f32"}, {"divisor", "255"}}}.named("convert-u8-f32", Suite::full),
        RandomWorkload{"convert", {{"to", "f32"}, {"scale", "0.0171"}, {"offset", "-2.118"}}}.named(
            "convert-u8-f32-offset", Suite::full),
        RandomWorkload{"convert", to_bytes().flags, Type::f16}.named("convert-f16-u8", Suite::full),
        RandomWorkload{"convert", {{"to", "f16"}, {"divisor", "255"}}}.named("convert-u8-f16", Suite::full),
        RandomWorkload{"convert", {{"to", "f16"}}, Type::f32}.named("convert-f32-f16", Suite::full),
        RandomWorkload{"convert", {{"to", "f32"}}, Type::f16}.named("convert-f16-f32", Suite::full),
    }) &&
    register_workloads(to_bytes().neighbours("convert-f32-u8"));

Draw draw_convert(Dice& dice) {
  const Type from = draw_type(dice);
  Type to = draw_type(dice);
  if (to == from && dice.chance(85)) to = is_floating(from) ? Type::u8 : Type::f32;
  const int channels = draw_channels(dice);
  Draw draw = draw_images(dice, from, channels, {1.0 * channels * (size_of(from) + size_of(to))});
  draw.flags["to"] = name_of(to);
  const std::string kind = dice.pick<const char*>({{3, "cast"}, {5, "scaled"}, {2, "affine"}});
  if (kind == "scaled") {  // White stays white.
    draw.flags["scale"] = fmt::to_string(white_of(to));
    draw.flags["divisor"] = fmt::to_string(static_cast<int>(white_of(from)));
  } else if (kind == "affine") {
    draw.flags["scale"] = fmt::format("{:.4g}", (0.5 + dice.fraction()) * white_of(to) / white_of(from));
    draw.flags["offset"] = fmt::format("{:.4g}", (dice.fraction() - 0.5) * white_of(to) / 2);
  }
  draw.detail = fmt::format("{}-to-{}", kind, name_of(to));
  draw_rounding(dice, draw);
  return draw;
}

const bool drawn = register_draw("convert", draw_convert);

}  // namespace
}  // namespace pixelproof::convert_op
