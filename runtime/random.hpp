#pragma once

#include <cstdint>

#include "runtime/hash.hpp"

namespace pixelproof {

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every compiler.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() { return mix(state_ += golden_step); }

  /// From 0 to `bound` - 1, for a bound up to 2^32.
  std::uint64_t below(std::uint64_t bound) { return (next() >> 32) * bound >> 32; }

 private:
  std::uint64_t state_;
};

}  // namespace pixelproof
