#pragma once

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

namespace pixelproof {

/// Where the input lies in the output, whose size gives the bottom and right pads.
struct Pads {
  int top = 0;
  int left = 0;
};

struct BorderParameters {
  PerImage<Pads> pads{};
  Border border{};
};

/// out(x, y) = in(x - left, y - top), through the border. Bits are copied. To stack a ragged batch, give a
/// tensor as the output.
PIXELPROOF_API CallInfo border(const Images& in, const Images& out, const BorderParameters& parameters,
                               const Options& options = {});

/// What a border variant is given.
struct BorderProblem {
  static constexpr const char* op = "border";
  Batch in, out;
  Varying<Pads> pads;
  BorderRule border;
  std::uint32_t* flag;
};

}  // namespace pixelproof
