// Host twins of the atomics. One thread runs at a time, so an update with no switch point in it is atomic.
#pragma once

#include <type_traits>

#include <simulator/engine.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PIXELPROOF_ATOMIC(name, updated)                                                            \
  template <class T>                                                                                \
  [[gnu::no_sanitize("thread"), gnu::noinline]] T name(T* address, std::type_identity_t<T> value) { \
    pixelproof::sim::before_atomic(address, sizeof(T), __builtin_return_address(0));                \
    const T old = *address;                                                                         \
    *address = updated;                                                                             \
    return old;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

PIXELPROOF_ATOMIC(atomicAdd, old + value)
PIXELPROOF_ATOMIC(atomicSub, old - value)
PIXELPROOF_ATOMIC(atomicExch, value)
PIXELPROOF_ATOMIC(atomicMin, value < old ? value : old)
PIXELPROOF_ATOMIC(atomicMax, value > old ? value : old)
PIXELPROOF_ATOMIC(atomicAnd, (old & value))
PIXELPROOF_ATOMIC(atomicOr, old | value)
PIXELPROOF_ATOMIC(atomicXor, old ^ value)
PIXELPROOF_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
#undef PIXELPROOF_ATOMIC

template <class T>
[[gnu::no_sanitize("thread"), gnu::noinline]] T atomicCAS(T* address, std::type_identity_t<T> expected,
                                                          std::type_identity_t<T> value) {
  pixelproof::sim::before_atomic(address, sizeof(T), __builtin_return_address(0));
  const T old = *address;
  if (old == expected) *address = value;
  return old;
}
