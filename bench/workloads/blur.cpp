#include <cmath>

#include <fmt/format.h>

#include "bench/content.hpp"
#include "bench/draw.hpp"
#include "runtime/random.hpp"

namespace pixelproof::blur_op {
namespace {

RandomWorkload blur(Type type, int channels, int side) {
  return {"blur", {{"size", std::to_string(side)}, {"border", "replicate"}}, type, {channels}};
}

/// Samples of every binade and both signs, so that sums in doubles round.
Image of_every_binade(const Shape& shape, std::uint64_t seed) {
  Image image(shape);
  Random random(seed);
  for (std::int64_t sample = 0; sample < image.samples(); ++sample) {
    const double mantissa = static_cast<double>(random.below(1 << 25)) - (1 << 24);
    image.set(sample, std::ldexp(mantissa, static_cast<int>(random.below(253)) - 149));
  }
  return image;
}

/// Also, each window of 4 x 4 holds two greater samples that cancel, so that doubles lose all the others.
Image cancelling(const Shape& shape, std::uint64_t seed) {
  Image image = of_every_binade(shape, seed);
  for (std::int64_t y = 0; y < shape.height; ++y) {
    for (std::int64_t x = 0; x < shape.width; ++x) {
      const std::int64_t sample = image.index(x, y, 0);
      const bool is_great = y % 4 == 1 && (x % 4 == 1 || x % 4 == 2);
      image.set(sample, is_great ? (x % 4 == 1 ? 0x1p126 : -0x1p126) : image.get(sample) * 0x1p-40);
    }
  }
  return image;
}

std::vector<Workload> blur_workloads() {
  std::vector<Workload> all;
  const auto add = [&](Type type, int channels, int side, Suite suite) {
    const std::string curve = fmt::format("blur-{}x{}", name_of(type), channels);
    all.push_back(blur(type, channels, side)
                      .named(fmt::format("{}-k{}", curve, side), suite,
                             {curve, "window side", static_cast<double>(side)}));
  };
  add(Type::u8, 1, 3, Suite::headline);
  add(Type::u8, 1, 5, Suite::quick);
  for (const int side : {15, 63}) add(Type::u8, 1, side, Suite::headline);
  add(Type::u8, 3, 5, Suite::headline);
  for (const int side : {5, 15}) add(Type::f32, 1, side, Suite::headline);

  for (const int side : {31, 127, 255}) {
    add(Type::u8, 1, side, Suite::full);
    if (side < 100) continue;
    all.back().too_slow = {"naive", "tiled", "float-sum"};
    all.back().baseline = "separable";
  }
  add(Type::f32, 1, 3, Suite::full);
  add(Type::f32, 3, 5, Suite::full);
  for (const int side : {3, 5, 15}) add(Type::f16, 1, side, Suite::full);
  add(Type::f16, 3, 5, Suite::full);
  for (const int channels : {2, 4}) add(Type::u8, channels, 5, Suite::full);
  for (const Type type : {Type::u16, Type::s16, Type::s32}) add(type, 1, 5, Suite::full);

  const RandomWorkload usual = blur(Type::u8, 1, 5);
  all.push_back(usual.with({{"size", "4"}}).named("blur-u8x1-k4", Suite::full));
  all.push_back(usual.with({{"size", "7x3"}}).named("blur-u8x1-k7x3", Suite::full));
  for (const char* border : {"constant", "wrap"}) {
    all.push_back(
        usual.with({{"border", border}}).named(fmt::format("blur-u8x1-k5-{}", border), Suite::full));
  }
  all.push_back(usual.with({{"rounding", "toward-zero"}}).named("blur-u8x1-k5-toward-zero", Suite::full));

  // Every mean is a tie, and a tiny value in each row keeps the sums from being provably exact.
  all.push_back({"blur-f32x1-k4-ties", "blur", Suite::full, [] {
                   Image image({Type::f32, 3840, 2160, 1});
                   for (std::int64_t sample = 0; sample < image.samples(); ++sample) {
                     image.set(sample,
                               sample % 128 == 0 ? 0x1p-60 : 1 + static_cast<double>(sample % 2) * 0x1p-23);
                   }
                   return Case{"blur", {{"size", "4"}, {"border", "replicate"}}, {{{image}}}};
                 }});
  all.push_back(blur(Type::f32, 1, 4).showing(of_every_binade).named("blur-f32x1-k4-binades", Suite::full));
  all.push_back(blur(Type::f32, 1, 4).showing(cancelling).named("ties-blur", Suite::headline));
  for (const int side : {5, 15}) {
    all.push_back(blur(Type::f32, 1, side)
                      .showing(maker_of(Content::holes))
                      .named(fmt::format("blur-f32x1-k{}-holes", side), Suite::full));
  }
  return all;
}

const bool registered = register_workloads(blur_workloads()) &&
                        register_workloads(blur(Type::u8, 1, 5).neighbours("blur-u8x1-k5"));

/// Running sums do not grow with the window, so a blur has no taps, and is held to a copy.
Draw draw_blur(Dice& dice) {
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  Draw draw = draw_images(dice, type, channels, {2.0 * channels * size_of(type)});
  const auto draw_side = [&] {
    const int most = dice.pick<int>({{60, 7}, {25, 21}, {12, 63}, {3, 255}});
    const int side = dice.between(2, most);
    return dice.chance(85) ? side | 1 : side;
  };
  const int width = draw_side();
  draw.flags["size"] = dice.chance(85) ? std::to_string(width) : fmt::format("{}x{}", width, draw_side());
  draw.detail = "k" + draw.flags["size"];
  if (dice.chance(5)) draw.flags["anchor"] = "0,0";
  draw_border(dice, draw);
  draw_rounding(dice, draw);
  return draw;
}

const bool drawn = register_draw("blur", draw_blur);

}  // namespace
}  // namespace pixelproof::blur_op
