#include <fmt/format.h>

#include "bench/draw.hpp"

namespace pixelproof::gaussian_op {
namespace {

RandomWorkload gaussian(Type type, int channels, int side) {
  return {"gaussian",
          {{"sigma", fmt::to_string(static_cast<float>(side - 1) / 6)},
           {"size", std::to_string(side)},
           {"border", "replicate"}},
          type,
          {channels}};
}

std::vector<Workload> gaussian_workloads() {
  std::vector<Workload> all;
  const auto add = [&](Type type, int channels, int side, Suite suite) {
    const std::string curve = fmt::format("gaussian-{}x{}", name_of(type), channels);
    all.push_back(gaussian(type, channels, side)
                      .named(fmt::format("{}-k{}", curve, side), suite,
                             {curve, "window side", static_cast<double>(side)}));
    if (side < 15) return;
    all.back().too_slow = {"naive"};
    all.back().baseline = "two-pass-double";
  };
  add(Type::u8, 1, 5, Suite::quick);
  add(Type::u8, 1, 63, Suite::headline);
  for (const int side : {5, 15})
    add(Type::u8, 3, side, Suite::headline), add(Type::f32, 1, side, Suite::headline);
  for (const int side : {15, 31, 113, 255}) add(Type::u8, 1, side, Suite::full);
  for (const Type type : {Type::u16, Type::f16}) add(type, 1, 5, Suite::full);
  add(Type::f32, 3, 5, Suite::full);
  return all;
}

const bool registered = register_workloads(gaussian_workloads()) &&
                        register_workloads(gaussian(Type::u8, 1, 5).neighbours("gaussian-u8x1-k5"));

Draw draw_gaussian(Dice& dice) {
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  const int side = dice.between(3, dice.pick<int>({{50, 7}, {30, 21}, {17, 63}, {3, 255}})) | 1;
  const Type to = !is_floating(type) && dice.chance(10) ? Type::f32 : type;
  Draw draw = draw_images(dice, type, channels,
                          {1.0 * channels * (size_of(type) + size_of(to)), 2.0 * channels * side});
  const double sides_per_sigma = 4 + 3 * dice.fraction();
  draw.flags = {{"sigma", fmt::format("{:.2f}", side / sides_per_sigma)}, {"size", std::to_string(side)}};
  draw.detail = fmt::format("k{}", side);
  if (to != type) draw.detail += "-to-" + (draw.flags["to"] = name_of(to));
  draw.demands.taps = 2 * side;
  draw_border(dice, draw);
  draw_rounding(dice, draw);
  return draw;
}

const bool drawn = register_draw("gaussian", draw_gaussian);

}  // namespace
}  // namespace pixelproof::gaussian_op
