// IEEE half precision, for host code that has no CUDA headers and for kernels alike.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include <pixelproof/runtime.hpp>

namespace pixelproof {

struct Half {
  Half() = default;

  /// Rounds once, to nearest-even. The device has an instruction for it, so the two sides check each other.
  PIXELPROOF_HOST_DEVICE explicit Half(double value) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
#else
    const double magnitude = std::fabs(value);
    int code = std::isnan(value) ? quiet_nan : infinity;
    if (magnitude < 0x1p16) {
      // A carry out of the ten low bits raises the exponent, and from the top one gives infinity.
      const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
      code = ((exponent + 14) << 10) + static_cast<int>(std::rint(std::ldexp(magnitude, 10 - exponent)));
    }
    bits = code | (std::signbit(value) ? sign : 0);
#endif
  }

  PIXELPROOF_HOST_DEVICE explicit Half(float value) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    *this = Half(double{value});
#endif
  }

  PIXELPROOF_HOST_DEVICE operator float() const {
#ifdef __CUDA_ARCH__
    float value = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const int code = bits & ~sign;
    const int exponent = code >> 10;
    const int steps = exponent == 0 ? 2 * code : 1024 + code % 1024;
    float magnitude = static_cast<float>(std::int64_t{steps} << exponent) * 0x1p-25F;
    if (code >= infinity) magnitude = code == infinity ? INFINITY : NAN;
    return (bits & sign) != 0 ? -magnitude : magnitude;
#endif
  }

  PIXELPROOF_HOST_DEVICE static constexpr Half from_bits(std::uint16_t bits) {
    Half half{};
    half.bits = bits;
    return half;
  }

  static constexpr std::uint16_t sign = 0x8000, infinity = 0x7c00, quiet_nan = 0x7e00;

  std::uint16_t bits;
};

}  // namespace pixelproof

/// In `float`, which holds each of them.
template <>
struct std::numeric_limits<pixelproof::Half> {
  static constexpr bool is_integer = false, is_signed = true;
  static constexpr int digits = 11, min_exponent = -13;
  static constexpr float max() { return 65504; }
  static constexpr float lowest() { return -max(); }
};
