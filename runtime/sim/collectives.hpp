#pragma once

#include "runtime/sim/block.hpp"

namespace pixelproof::sim {

/// Replaces the operand of each lane in `present` by its result of a warp operation.
void combine(Collective kind, unsigned present, Thread* lanes, unsigned char poison);

}  // namespace pixelproof::sim
