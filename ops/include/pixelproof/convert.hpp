#pragma once

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

namespace pixelproof {

struct ConvertParameters {
  float scale = 1;
  int divisor = 1;
  float offset = 0;
  Rounding rounding = Rounding::nearest_even;
};

/// scale x in / divisor + offset, rounded once to the output's type. Between types of one width, the output
/// may be the input's own memory.
PIXELPROOF_API CallInfo convert(const Images& in, const Images& out, const ConvertParameters& parameters = {},
                                const Options& options = {});

/// What a convert variant is given.
struct ConvertProblem : ConvertParameters {
  static constexpr const char* op = "convert";
  Batch in, out;
};

}  // namespace pixelproof
