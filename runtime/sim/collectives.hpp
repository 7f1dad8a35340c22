#pragma once

#include "runtime/sim/block.hpp"

namespace pixelproof::sim {

/// For a matrix product, a lane's operand is the address of these.
struct MatrixOperands {
  uint4 left;
  uint2 right;
  bool left_is_signed;  ///< Otherwise the right is.
  std::array<int, 4> sums;
};

/// Replaces the operand of each lane in `present` by its result of a warp operation.
void combine(Collective kind, unsigned present, Thread* lanes, unsigned char poison);

}  // namespace pixelproof::sim
