#include "variants/common/sweep.cuh"
#include "variants/composite/integer_arithmetic.cuh"
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof {
namespace {

/// An index is a mode and a rounding, then the top's alpha and colour, then the bottom's.
template <Alpha alpha_in, Alpha alpha_out>
struct Pixels {
  static constexpr uint64_t size = uint64_t{6 * 3} << 32;

  __device__ static bool agrees(uint64_t index) {
    const auto setting = static_cast<unsigned>(index >> 32);
    const CompositeParameters parameters{static_cast<CompositeMode>(setting / 3), alpha_in, alpha_out,
                                         static_cast<Rounding>(setting % 3)};
    const auto byte = [&](int which) { return static_cast<uint8_t>(index >> 8 * which); };
    const auto grey = [](unsigned colour, unsigned alpha) { return colour * 0x010101 | alpha << 24; };
    const Layers<uint8_t> layers{byte(2), byte(3), byte(0), byte(1)};
    const IntegerArithmetic<uint8_t> plain{parameters};
    return PackedPixels<alpha_in, alpha_out>(parameters)(grey(layers.top, layers.top_alpha),
                                                         grey(layers.bottom, layers.bottom_alpha)) ==
           grey(plain.colour(layers), plain.alpha(layers.top_alpha, layers.bottom_alpha));
  }
};

/// An index is a rounding, then the mask, the top and the bottom.
struct Blends {
  static constexpr uint64_t size = uint64_t{3} << 24;

  __device__ static bool agrees(uint64_t index) {
    const auto rounding = static_cast<Rounding>(index >> 24);
    const auto byte = [&](int which) { return static_cast<uint8_t>(index >> 8 * which); };
    return blend_bytes(byte(1), byte(0), byte(2), blend_bias(rounding)) >> 24 ==
           IntegerArithmetic<uint8_t>{{.rounding = rounding}}.blend(byte(1), byte(0), byte(2));
  }
};

constexpr Alpha straight = Alpha::straight;
constexpr Alpha premultiplied = Alpha::premultiplied;
constexpr const char* idea = "Every u8 colour and alpha over every other, in every mode and rounding.";

const Registration pixels[] = {
    Registration(sweep<Pixels<straight, straight>>("composite/straight-to-straight", idea)),
    Registration(sweep<Pixels<straight, premultiplied>>("composite/straight-to-premultiplied", idea)),
    Registration(sweep<Pixels<premultiplied, straight>>("composite/premultiplied-to-straight", idea)),
    Registration(
        sweep<Pixels<premultiplied, premultiplied>>("composite/premultiplied-to-premultiplied", idea)),
    Registration(sweep<Blends>("composite/blend", "Every u8 top, bottom and mask, in every rounding.")),
};

}  // namespace
}  // namespace pixelproof
