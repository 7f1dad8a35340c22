#pragma once

#include "variants/label_stats/tally.cuh"

namespace pixelproof {

/// A block's hash table of parts, in shared memory, so that a component costs global atomics once for each
/// tile. A key that finds no place goes straight to global memory.
template <class Tallies, int slot_bits = 9>
class BlockTable {
 public:
  /// The whole block constructs it, and later calls `finish`.
  __device__ BlockTable(const Tallies& tallies, Tile tile) : tallies_(tallies), tile_(tile) {
    __syncthreads();  // The last tile's table may still be in use.
    for (int slot = thread_rank(); slot < slots; slot += static_cast<int>(blockDim.x)) store(slot, 0, {});
    __syncthreads();
  }

  /// Parts of one key in a row stay in registers.
  __device__ void add(unsigned key, const Part& part) {
    if (key != held_key_) {
      if (held_key_ != 0) insert(held_key_, held_);
      held_key_ = key;
      held_ = {};
    }
    held_.add(part);
  }

  __device__ void finish() {
    // A large component is held by most lanes, and they merge first.
    const unsigned holders = __ballot_sync(all_lanes, held_key_ != 0);
    const int leader = __ffs(static_cast<int>(holders)) - 1;
    const bool follows = __shfl_sync(all_lanes, held_key_, leader) == held_key_;
    Part merged;
    if (follows) merged = held_;
    merged = merged.across(all_lanes);
    if (follows) held_ = merged;
    if (held_key_ != 0 && (!follows || lane_rank() == leader)) insert(held_key_, held_);
    __syncthreads();
    for (int slot = thread_rank(); slot < slots; slot += static_cast<int>(blockDim.x)) flush(slot);
  }

 private:
  static constexpr int slots = 1 << slot_bits;
  static constexpr int most_probes = 4;

  /// Nine words, so that neighbours fall in different banks.
  struct Entry {
    unsigned key, area, sum_x, sum_y, left, right, bottom, first, padding;
  };

  __device__ static Entry* entries() {
    __shared__ Entry table[slots];
    return table;
  }
  __device__ static void store(int slot, unsigned key, const Part& part) {
    entries()[slot] = {key,        part.area,   part.sum_x, part.sum_y, part.left,
                       part.right, part.bottom, part.first, 0};
  }
  __device__ static Part part_at(int slot) {
    const Entry& entry = entries()[slot];
    return {entry.area, entry.sum_x, entry.sum_y, entry.left, entry.right, entry.bottom, entry.first};
  }

  /// Each lane finds its own slot's tally, and then teams of lanes add to them in turn.
  __device__ void flush(int slot) const {
    constexpr int teams = warp_size / Tally::team;
    const unsigned key = entries()[slot].key;
    Tally* own = key != 0 ? tallies_.find(key) : nullptr;
    unsigned found = __ballot_sync(all_lanes, own != nullptr);
#pragma unroll 1
    for (int lane = lane_rank() / Tally::team; found != 0; lane += teams, found >>= teams) {
      if (found % (1U << teams) == 0) continue;
      auto* tally =
          __builtin_bit_cast(Tally*, __shfl_sync(all_lanes, __builtin_bit_cast(uint64_t, own), lane));
      if (tally == nullptr) continue;
#ifdef __CUDA_ARCH__
      __builtin_assume(__isGlobal(tally));
#endif
      tally->add_share(tallies_.of(part_at(slot - lane_rank() + lane), tile_), lane_rank() % Tally::team);
    }
  }

  __device__ void insert(unsigned key, const Part& part) const {
    const unsigned home = key * 0x9e3779b1U >> (32 - slot_bits);
#pragma unroll 1
    for (int probe = 0; probe < most_probes; ++probe) {
      Entry& entry = entries()[(home + probe) % slots];
      const unsigned owner = atomicCAS(&entry.key, 0U, key);
      if (owner != 0 && owner != key) continue;
      atomicAdd(&entry.area, part.area);
      atomicAdd(&entry.sum_x, part.sum_x);
      atomicAdd(&entry.sum_y, part.sum_y);
      atomicMin(&entry.left, part.left);
      atomicMax(&entry.right, part.right);
      atomicMax(&entry.bottom, part.bottom);
      atomicMin(&entry.first, part.first);
      return;
    }
    add_to(tallies_, key, part, tile_);
  }

  Tallies tallies_;
  Tile tile_;
  unsigned held_key_ = 0;
  Part held_;
};

}  // namespace pixelproof
