#pragma once

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>
#include <pixelproof/image.hpp>
#include <pixelproof/parameters.hpp>

namespace pixelproof {

struct BinningParameters {
  int factor = 2;
  Rounding rounding = Rounding::nearest_even;
};

/// The mean of each block of factor x factor pixels. Blocks at the right and the bottom may be smaller.
PIXELPROOF_API CallInfo binning(const Images& in, const Images& out, const BinningParameters& parameters = {},
                                const Options& options = {});

/// What a binning variant is given.
struct BinningProblem : BinningParameters {
  static constexpr const char* op = "binning";
  Batch in, out;
};

}  // namespace pixelproof
