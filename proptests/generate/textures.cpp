// What generated images hold.
#include <cmath>

#include "proptests/generate/generators.hpp"
#include "runtime/random.hpp"

namespace pixelproof {
namespace {

using Texture = std::function<double(Random&)>;

/// The last kind of texture. Few images span tiles, and a flat one would hide a sample from the wrong tile.
constexpr int noise = -1;

double one_of(Random& random, std::initializer_list<double> values) {
  return values.begin()[random.below(values.size())];
}
double sign(Random& random) { return one_of(random, {-1, 1}); }
double below(Random& random, double bound) {
  return static_cast<double>(random.below(static_cast<std::uint64_t>(bound)));
}

Texture integer_texture(Draw& draw, Type type) {
  const double lowest = lowest_of(type);
  const double highest = highest_of(type);
  switch (draw.tile_scale > 0 ? noise : draw.between(0, 6)) {
    case 0: {
      draw.aim("ties");
      const double base = draw.pick({0.0, lowest, std::max(lowest, -2.0), highest - 3});
      return [=](Random& random) { return base + below(random, 4); };
    }
    case 1:
      draw.aim("extremes");
      return [=](Random& random) { return one_of(random, {lowest, highest, highest, highest - 1, 0, 1}); };
    case 2: {
      draw.aim("flat");
      const double level = draw.pick({highest, highest, lowest, highest - draw.between(1, 254)});
      return [=](Random&) { return level; };
    }
    case 3:
      draw.aim("sparse");
      return [=](Random& random) { return random.below(8) == 0 ? highest - below(random, 200) : 0; };
    default:
      draw.aim("noise");
      return [=](Random& random) { return lowest + below(random, highest - lowest + 1); };
  }
}

Texture float_texture(Draw& draw, Type type) {
  const TypeTraits& traits = traits_of(type);
  const double ulp = std::ldexp(1, 1 - traits.digits);
  const double least = std::ldexp(ulp, traits.min_exponent - 1);
  const double highest = traits.highest;
  const int top_exponent = std::ilogb(highest);
  const auto unit = [](Random& random) { return below(random, 0x1p32) * 0x1p-32; };
  switch (draw.tile_scale > 0 ? noise : draw.between(0, 9)) {
    case 0:
      draw.aim("ties");
      return [=](Random& random) { return 1 + below(random, 4) * ulp; };
    case 1:  // Halves for the integers, and a tiny term that only an exact sum notices.
      draw.aim("next to ties");
      return [=](Random& random) {
        return one_of(random, {below(random, 520) / 2 - 2, 0.5 - ulp / 4, 1, 1 + ulp, ulp / 2,
                               sign(random) * std::max(0x1p-90, least), 0});
      };
    case 2:
      draw.aim("extremes");
      return [=](Random& random) {
        const double extreme = one_of(
            random, {highest, highest, std::ldexp(1, top_exponent), 0x1p31, 0x1p31 - 128, 65535.5, 300, 0});
        return sign(random) * std::min(extreme, highest);
      };
    case 3:
      draw.aim("subnormals");
      return [=](Random& random) {
        return sign(random) * one_of(random, {below(random, 5), below(random, 2 / ulp)}) * least;
      };
    case 4:
      draw.aim("NaN and infinities");
      return [=](Random& random) {
        return random.below(12) == 0 ? one_of(random, {NAN, -NAN, HUGE_VAL, -HUGE_VAL}) : unit(random);
      };
    case 5: {
      draw.aim("cancellation");
      const double large = std::ldexp(1, std::min(draw.pick({12, 24, 30, 40, 100}), top_exponent));
      return [=](Random& random) {
        return random.below(3) == 0 ? sign(random) * large : one_of(random, {0, 1, unit(random)});
      };
    }
    case 6:
      draw.aim("every exponent");
      return [=, lowest_exponent = traits.min_exponent - 2](Random& random) {
        const int exponent =
            lowest_exponent + static_cast<int>(below(random, top_exponent - lowest_exponent + 1));
        const double fraction = below(random, 1 / ulp) * ulp;
        return sign(random) * std::ldexp(1 + fraction, exponent);
      };
    case 7:
      draw.aim("noise");
      return [](Random& random) { return below(random, 256) / 255; };
    default: {
      draw.aim("noise");
      const double scale = draw.pick({1, 1, 400});
      return [=](Random& random) { return (unit(random) * 1.25 - 0.125) * scale; };
    }
  }
}

}  // namespace

Image draw_image(Draw& draw, const Shape& shape) {
  const Texture texture =
      is_floating(shape.type) ? float_texture(draw, shape.type) : integer_texture(draw, shape.type);
  Random random(draw.seed());
  Image image(shape);
  for (std::int64_t sample = 0; sample < image.samples(); ++sample) image.set(sample, texture(random));
  return image;
}

}  // namespace pixelproof
