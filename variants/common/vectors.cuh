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

/// A load of the 16 bytes at any address. Unless that is aligned, it reads up to 15 more on each side.
/// It is in two steps, so that several can be in flight.
class UnalignedLoad {
 public:
  UnalignedLoad() = default;
  /// Bytes that are already loaded, with a `skip` of 0.
  __device__ explicit UnalignedLoad(uint4 bytes) : low_(bytes) {}
  __device__ explicit UnalignedLoad(const uint8_t* address) {
    const auto* vectors = reinterpret_cast<const uint4*>(address - misalignment(address));
    low_ = __ldg(vectors);
    if (misalignment(address) != 0) high_ = __ldg(vectors + 1);
  }

  /// `skip` is the address's misalignment.
  [[nodiscard]] __device__ uint4 bytes(int skip) const { return splice(low_, high_, skip); }

 private:
  uint4 low_{}, high_{};
};

__device__ inline uint4 load_unaligned(const uint8_t* address) {
  return UnalignedLoad(address).bytes(misalignment(address));
}

/// Each team of `lanes` lanes copies up to `vectors` vectors to any address, from shared memory that holds
/// one vector more.
template <int lanes, int vectors>
__device__ void team_store(uint8_t* to, const uint4* staged, int bytes) {
  const int head = lesser((vector_bytes - misalignment(to)) % vector_bytes, bytes);
  const int tail = head + (bytes - head) / vector_bytes * vector_bytes;
#pragma unroll
  for (int first = 0; first < vectors; first += lanes) {
    const int own = first + lane_rank() % lanes;
    if (head + own * vector_bytes < tail)
      *reinterpret_cast<uint4*>(to + head + own * vector_bytes) = splice(staged[own], staged[own + 1], head);
  }
#pragma unroll
  for (int first = 0; first < 2 * vector_bytes; first += lanes) {
    const int own = first + lane_rank() % lanes;
    const bool in_head = lanes <= vector_bytes ? first < vector_bytes : own < vector_bytes;
    const int odd_byte = in_head ? own : tail + own - vector_bytes;
    if (odd_byte < (in_head ? head : bytes))
      to[odd_byte] = reinterpret_cast<const uint8_t*>(staged)[odd_byte];
  }
}

__device__ inline void warp_store(uint8_t* to, const uint4* staged, int bytes) {
  team_store<warp_size, warp_size>(to, staged, bytes);
}

/// Splits the columns that a warp needs of a row. A lane whose own 16 bytes all lie inside the row loads them
/// as a vector. The rest, past the row's ends or just inside them, are singles, which are dealt out one to a
/// lane.
class VectorSplit {
 public:
  /// Lane 0's columns start at `origin` in the row. From there, columns `first` to `end` - 1 are needed.
  __device__ VectorSplit(int64_t row_samples, int64_t origin, int first, int end, bool aligned,
                         int per_lane = vector_bytes)
      : first_(first) {
    const int margin = aligned ? 0 : per_lane;  // An unaligned load reads past both its ends.
    const auto vectors_first =
        static_cast<int>(ceil_div(greater<int64_t>(margin - origin, 0), per_lane) * per_lane);
    const auto room =
        lesser<int64_t>(row_samples - margin - origin, lesser(end + per_lane - 1, warp_size * per_lane));
    const auto vectors_end = static_cast<int>(greater<int64_t>(room & -per_lane, vectors_first));
    has_vector_ = lane_rank() * per_lane >= vectors_first && lane_rank() * per_lane < vectors_end;
    singles_before_ = greater(lesser(vectors_first, end) - first, 0);
    singles_resume_ = greater(vectors_end, first);
    singles_ = singles_before_ + greater(end - singles_resume_, 0);
  }

  [[nodiscard]] __device__ bool has_vector() const { return has_vector_; }
  [[nodiscard]] __device__ int singles() const { return singles_; }
  /// A single's column, from the origin.
  [[nodiscard]] __device__ int single(int index) const {
    return index < singles_before_ ? first_ + index : singles_resume_ + index - singles_before_;
  }

 private:
  bool has_vector_;
  int first_, singles_before_, singles_resume_, singles_;
};

/// Byte `index` of four words, as one word.
__device__ inline unsigned gather_bytes(unsigned a, unsigned b, unsigned c, unsigned d, unsigned index) {
  const unsigned pair = 0x40 + 0x11 * index;
  return __byte_perm(__byte_perm(a, b, pair), __byte_perm(c, d, pair), 0x5410);
}

/// Word i of the result has byte i of each of the four.
__device__ inline void transpose_bytes(const unsigned (&four)[4], unsigned (&turned)[4]) {
#pragma unroll
  for (int i = 0; i < 4; i += 2) {
    const unsigned upper = __byte_perm(four[0], four[1], 0x5140 + 0x1111 * i);
    const unsigned lower = __byte_perm(four[2], four[3], 0x5140 + 0x1111 * i);
    turned[i] = __byte_perm(upper, lower, 0x5410), turned[i + 1] = __byte_perm(upper, lower, 0x7632);
  }
}

/// Byte `index` of sixteen words, as one vector.
__device__ inline uint4 gather_bytes(const unsigned (&words)[vector_bytes], unsigned index) {
  const auto four = [&](int i) {
    return gather_bytes(words[i], words[i + 1], words[i + 2], words[i + 3], index);
  };
  return {four(0), four(4), four(8), four(12)};
}

}  // namespace pixelproof
