#pragma once

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

namespace pixelproof {

constexpr int largest_blur_side = 255;

struct BlurParameters {
  PerImage<Window> window{};
  Border border{};
  Rounding rounding = Rounding::nearest_even;
};

/// The mean of each window, rounded once. The output has the input's type, sizes and layout.
PIXELPROOF_API CallInfo blur(const Images& in, const Images& out, const BlurParameters& parameters,
                             const Options& options = {});

/// What a blur variant is given.
struct BlurProblem {
  static constexpr const char* op = "blur";
  Batch in, out;
  Varying<Window> window;  ///< A common window has its anchor filled in.
  BorderRule border;
  Rounding rounding;
  std::uint32_t* flag;
};

}  // namespace pixelproof
