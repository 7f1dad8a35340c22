#include "variants/common/sweep.cuh"
#include "variants/convert/affine.cuh"
#include "variants/convert/fused_round.cuh"

namespace pixelproof {
namespace {

/// An index is a scale, then an `f32`'s bits; it covers every rounding.
struct FloatsToBytes {
  static constexpr uint64_t size = uint64_t{2} << 32;

  __device__ static bool agrees(uint64_t index) {
    const ConvertParameters parameters{.scale = index >> 32 == 0 ? 1.0F : 255.0F};
    const float in = __uint_as_float(static_cast<unsigned>(index));
    double fast[1] = {in};
    const double plain = affine_by_wide_sum(fast[0], parameters.scale, 1, 0);
    Affine(parameters, Type::f32).apply(fast);
    bool all = fused_round<uint8_t>(in, parameters.scale) == by_integers(plain, Rounding::nearest_even);
    for (int mode = 0; mode < 3; ++mode) {
      uint8_t byte[1];
      narrow_all(fast, static_cast<Rounding>(mode), byte);
      all = all && byte[0] == by_integers(plain, static_cast<Rounding>(mode));
    }
    return all;
  }

  /// Shares no rounding with `narrow`: 40 fraction bits and a sticky one, divided as integers.
  __device__ static uint8_t by_integers(double value, Rounding rounding) {
    if (!(value > 0)) return 0;
    const double scaled = fmin(value, 256.0) * 0x1p40;
    const auto fixed = static_cast<int64_t>(scaled);
    return clamp_to<uint8_t>(
        divide_rounded(fixed | (static_cast<double>(fixed) != scaled ? 1 : 0), int64_t{1} << 40, rounding));
  }
};

const Registration floats(sweep<FloatsToBytes>(
    "convert/f32-to-u8", "Every f32 bit pattern, at scales 1 and 255, in every rounding."));

}  // namespace
}  // namespace pixelproof
