#pragma once

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

namespace pixelproof {

/// Porter and Duff's operators. `exclusive` is their xor, which C++ reserves.
enum class CompositeMode { over, in, out, atop, exclusive, plus };

enum class Alpha { straight, premultiplied };

struct CompositeParameters {
  CompositeMode mode = CompositeMode::over;
  Alpha alpha_in = Alpha::straight;
  Alpha alpha_out = Alpha::straight;
  Rounding rounding = Rounding::nearest_even;
};

/// Images of `u8`, `u16`, `f32` or `f16`, whose last of two or four channels is alpha. The output may be
/// either input.
PIXELPROOF_API CallInfo composite(const Images& top, const Images& bottom, const Images& out,
                                  const CompositeParameters& parameters = {}, const Options& options = {});

struct BlendParameters {
  Rounding rounding = Rounding::nearest_even;
};

/// top x mask + bottom x (1 - mask), in every channel. The mask has one channel, and the images' type and
/// sizes.
PIXELPROOF_API CallInfo blend(const Images& top, const Images& bottom, const Images& mask, const Images& out,
                              const BlendParameters& parameters = {}, const Options& options = {});

/// What a composite variant is given, for either call.
struct CompositeProblem : CompositeParameters {
  static constexpr const char* op = "composite";
  Batch top, bottom, out;
  bool masked;
  Batch mask;
};

}  // namespace pixelproof
