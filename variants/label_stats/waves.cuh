#pragma once

#include "variants/common/kernel.cuh"

namespace pixelproof {

/// How many blocks share each of some `items`, if it takes `least`. Each wave of `resident` blocks costs a
/// start and an end with memory idle, so there are as few as can be nearly full.
inline int64_t blocks_for_each(int64_t items, int64_t least, int64_t resident) {
  const int64_t room = ceil_div(items * least, resident) * resident;
  return (room % items > room / 4 ? room + resident : room) / items;
}

}  // namespace pixelproof
