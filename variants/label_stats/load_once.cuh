#pragma once

#include "variants/common/kernel.cuh"

namespace pixelproof {

/// Of global memory. Its line is the first to be evicted, so that it pushes no written line out of the cache.
/// A narrow integer comes as an `int`: `__ldcs` would mask it at once, and so wait for it.
template <class T>
__device__ auto load_once(const T* address) {
  if constexpr (sizeof(T) >= sizeof(int)) {
    return __ldcs(address);
  } else if constexpr (is_float<T>) {
    return __builtin_bit_cast(T, __ldcs(reinterpret_cast<const BitsOf<T>*>(address)));
  } else {
    int wide = 0;
    if constexpr (std::is_same_v<T, uint8_t>)
      asm volatile("ld.global.cs.u8 %0, [%1];" : "=r"(wide) : "l"(address));
    if constexpr (std::is_same_v<T, std::uint16_t>)
      asm volatile("ld.global.cs.u16 %0, [%1];" : "=r"(wide) : "l"(address));
    if constexpr (std::is_same_v<T, std::int16_t>)
      asm volatile("ld.global.cs.s16 %0, [%1];" : "=r"(wide) : "l"(address));
    return wide;
  }
}

}  // namespace pixelproof
