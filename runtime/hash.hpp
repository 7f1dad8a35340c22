#pragma once

#include <cstdint>

#include <pixelproof/runtime.hpp>

namespace pixelproof {

/// SplitMix64's finaliser: a bijection in which every bit moves every other.
PIXELPROOF_HOST_DEVICE constexpr std::uint64_t mix(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27) * 0x94d049bb133111eb;
  return word ^ word >> 31;
}

constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

/// Folds a value into a hash. Results files store such hashes, so this must never change.
PIXELPROOF_HOST_DEVICE constexpr std::uint64_t fold(std::uint64_t hash, std::uint64_t value) {
  return mix(hash * golden_step + value + 1);
}

template <class Bytes>
std::uint64_t fold_bytes(std::uint64_t hash, const Bytes& bytes) {
  for (const auto byte : bytes) hash = fold(hash, static_cast<std::uint8_t>(byte));
  return hash;
}

}  // namespace pixelproof
