// 16-byte accesses at any alignment.
#pragma once

#include "variants/common/kernel.cuh"

namespace pixelproof {

constexpr int vector_bytes = 16;

__host__ __device__ inline int misalignment(const void* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % vector_bytes);
}

/// Bytes `skip` to `skip` + 15 of two neighbouring vectors. Selects, since registers cannot be indexed.
__device__ inline uint4 splice(uint4 low, uint4 high, int skip) {
  unsigned words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
  for (int i = 0; i < 6; ++i) words[i] = (skip & 8) != 0 ? words[i + 2] : words[i];
#pragma unroll
  for (int i = 0; i < 5; ++i) words[i] = (skip & 4) != 0 ? words[i + 1] : words[i];
  const int bits = 8 * skip;
  return {__funnelshift_r(words[0], words[1], bits), __funnelshift_r(words[1], words[2], bits),
          __funnelshift_r(words[2], words[3], bits), __funnelshift_r(words[3], words[4], bits)};
}

/// The 16 bytes at an address. Unless it is aligned, this reads up to 15 more on each side.
__device__ inline uint4 load_unaligned(const uint8_t* address) {
  const int skip = misalignment(address);
  const auto* vectors = reinterpret_cast<const uint4*>(address - skip);
  return splice(vectors[0], vectors[skip != 0 ? 1 : 0], skip);
}

/// A warp copies a run of bytes from shared memory, which has 16 to spare after them, to any address.
__device__ inline void warp_store(uint8_t* to, const uint8_t* staged, int bytes) {
  const int head = lesser((vector_bytes - misalignment(to)) % vector_bytes, bytes);
  const int tail = head + (bytes - head) / vector_bytes * vector_bytes;
  for (int at = head + lane_rank() * vector_bytes; at < tail; at += warp_size * vector_bytes) {
    *reinterpret_cast<uint4*>(to + at) = load_unaligned(staged + at);
  }
  const bool in_head = lane_rank() < vector_bytes;
  const int odd_byte = in_head ? lane_rank() : tail + lane_rank() - vector_bytes;
  if (odd_byte < (in_head ? head : bytes)) to[odd_byte] = staged[odd_byte];
}

/// Byte `index` of four words, as one word.
__device__ inline unsigned gather_bytes(unsigned a, unsigned b, unsigned c, unsigned d, unsigned index) {
  const unsigned pair = 0x40 + 0x11 * index;
  return __byte_perm(__byte_perm(a, b, pair), __byte_perm(c, d, pair), 0x5410);
}

}  // namespace pixelproof
