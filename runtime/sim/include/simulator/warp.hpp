// Host twins of the barriers and warp operations.
#pragma once

#include <cstdint>
#include <type_traits>

#include <simulator/engine.hpp>

constexpr int warpSize = 32;

namespace pixelproof::sim {

template <class T>
std::int64_t to_word(T value) {
  static_assert(sizeof(T) <= sizeof(std::int64_t));
  std::int64_t word = 0;
  __builtin_memcpy(&word, static_cast<const void*>(&value), sizeof(T));
  return word;
}

template <class T>
T shuffle(unsigned mask, T value, unsigned source) {
  const std::int64_t word = collective(Collective::shuffle, mask, to_word(value), source);
  __builtin_memcpy(static_cast<void*>(&value), &word, sizeof(T));
  return value;
}

template <class T>
T reduce(Collective kind, unsigned mask, T value) {
  static_assert(std::is_same_v<T, int> || std::is_same_v<T, unsigned>);
  return static_cast<T>(collective(kind, mask, value));
}

}  // namespace pixelproof::sim

// NOLINTBEGIN(bugprone-reserved-identifier)
inline void __syncthreads() { pixelproof::sim::barrier(false); }
inline int __syncthreads_count(int vote) { return static_cast<int>(pixelproof::sim::barrier(vote != 0).yes); }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(int vote) { return __syncthreads_count(vote == 0) == 0; }

// Memory is sequentially consistent here, so a fence is only a place to switch thread.
inline void __threadfence() { pixelproof::sim::yield(); }
inline void __threadfence_block() { pixelproof::sim::yield(); }
inline void __nanosleep(unsigned /*nanoseconds*/) { pixelproof::sim::yield(); }

inline void __syncwarp(unsigned mask = ~0U) {
  pixelproof::sim::collective(pixelproof::sim::Collective::synchronize, mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return static_cast<unsigned>(pixelproof::sim::collective(pixelproof::sim::Collective::ballot, mask, vote));
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0) == 0; }

template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  using namespace pixelproof::sim;
  return static_cast<unsigned>(collective(Collective::match, mask, to_word(value)));
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  using namespace pixelproof::sim;
  return shuffle(mask, value, (lane() & -width) | (source & (width - 1)));
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  using namespace pixelproof::sim;
  return shuffle(mask, value, lane() % width >= delta ? lane() - delta : lane());
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  using namespace pixelproof::sim;
  return shuffle(mask, value,
                 lane() % width + delta < static_cast<unsigned>(width) ? lane() + delta : lane());
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize) {
  using namespace pixelproof::sim;
  const unsigned source = lane() ^ flip;
  return shuffle(mask, value, source / width <= lane() / width ? source : lane());
}

#define PIXELPROOF_REDUCTION(name, kind)                                            \
  template <class T>                                                                \
  T name(unsigned mask, T value) {                                                  \
    return pixelproof::sim::reduce(pixelproof::sim::Collective::kind, mask, value); \
  }
PIXELPROOF_REDUCTION(__reduce_add_sync, add)
PIXELPROOF_REDUCTION(__reduce_min_sync, minimum)
PIXELPROOF_REDUCTION(__reduce_max_sync, maximum)
PIXELPROOF_REDUCTION(__reduce_and_sync, bit_and)
PIXELPROOF_REDUCTION(__reduce_or_sync, bit_or)
PIXELPROOF_REDUCTION(__reduce_xor_sync, bit_xor)
#undef PIXELPROOF_REDUCTION
// NOLINTEND(bugprone-reserved-identifier)
