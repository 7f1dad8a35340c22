// One label's samples on their way to its accumulator: first in a thread's registers, then in a block's
// table.
#pragma once

#include "variants/measure/limbs.cuh"

namespace pixelproof {

/// `Level` is `float` or `int`. Its sums are doubles that have never rounded.
template <class Level, bool variance>
struct HeldSums {
  static constexpr int terms = variance ? 3 : 1;

  __device__ static HeldSums of(unsigned label, Level sample) {
    HeldSums one{label, 1, sample, sample, {static_cast<double>(sample)}};
    if constexpr (variance) Limbs::split_square(one.sums[0], one.sums[1], one.sums[2]);
    return one;
  }

  /// Adds them all; or none, if a sum would round. Then rounding up and rounding down part ways.
  template <int length>
  __device__ bool try_to_add(const Level (&samples)[length]) {
    HeldSums up = *this;
    HeldSums down = *this;
#pragma unroll
    for (const Level sample : samples) {
      const HeldSums one = of(label, sample);
      up.least = min(up.least, sample), up.greatest = max(up.greatest, sample);
#pragma unroll
      for (int i = 0; i < terms; ++i)
        up.sums[i] = __dadd_ru(up.sums[i], one.sums[i]), down.sums[i] = __dadd_rd(down.sums[i], one.sums[i]);
    }
    bool is_exact = true;
#pragma unroll
    for (int i = 0; i < terms; ++i) is_exact = is_exact && up.sums[i] == down.sums[i];
    up.count += length;
    if (is_exact) *this = up;
    return is_exact;
  }

  /// A NaN is never added to anything, so it is held alone.
  [[nodiscard]] __device__ Extremes extremes() const { return {count, ~order_of(least), order_of(greatest)}; }

  unsigned label = 0, count = 0;
  Level least{}, greatest{};
  double sums[terms]{};
};

/// A hash table in shared memory, whose limbs take 16 bits of each sum. So it has room for 2^15 sums between
/// one `empty` and the next. A label that finds no place goes straight to global memory.
template <bool variance>
class LimbTable {
 public:
  /// The whole block constructs it, and calls `empty` and `empty_if_due`.
  __device__ LimbTable(const Measuring& measuring, const ChannelOfImage& own)
      : measuring_(measuring), image_(own.image), channel_(own.channel) {
    auto* words = reinterpret_cast<unsigned*>(entries());
    for (unsigned i = threadIdx.x; i < slots * sizeof(Entry) / sizeof(unsigned); i += usual_threads)
      words[i] = 0;
    __syncthreads();
  }

  template <class Held>
  __device__ void insert(const Held& held) {
    if (held.count == 0) return;
    ++inserted_;
    const unsigned home = held.label * 0x9e3779b1U >> 24;
#pragma unroll 1
    for (int probe = 0; probe < most_probes; ++probe) {
      Entry& entry = entries()[(home + probe) % slots];
      const unsigned owner = atomicCAS(&entry.label, 0U, held.label);
      if (owner != 0 && owner != held.label) continue;
      entry.extremes.add_atomically(held.extremes());
      Limbs::for_each_piece<16>(held.sums, [&](unsigned limb, int64_t piece) {
        atomicAdd(&entry.limbs[limb], static_cast<unsigned>(piece));
      });
      return;
    }
    inserted_ = most_inserts;
    if (Accumulator* own = measuring_.open(image_, held.label, channel_, held.extremes()))
      own->sums<Limbs>().add(held.sums);
  }

  /// When it is crowded, or a thread could not insert `coming` more.
  __device__ void empty_if_due(int coming) {
    if (__syncthreads_or(inserted_ + coming > most_inserts) != 0) empty();
  }

  __device__ void empty() {
    __syncthreads();
    inserted_ = 0;
    if (Entry& entry = entries()[thread_rank() % slots]; thread_rank() < slots && entry.label != 0) {
      Accumulator* own = measuring_.open(image_, entry.label, channel_, entry.extremes);
#pragma unroll 1
      for (int limb = 0; limb < wide_limbs; ++limb) {
        const auto half = [&](int which) -> int64_t {
          const unsigned bits = std::exchange(entry.limbs[2 * limb + which], 0);
          return limb < Limbs::of_sum ? int64_t{static_cast<int>(bits)} : bits;
        };
        if (const int64_t piece = half(0) + half(1) * 0x10000; piece != 0 && own != nullptr)
          own->sums<Limbs>().add(limb, piece);
      }
      entry.label = 0, entry.extremes = {};
    }
    __syncthreads();
  }

 private:
  static constexpr int slots = variance ? 128 : 256;
  static constexpr int most_probes = 8;
  static constexpr int most_inserts = (1 << 15) / usual_threads;
  static constexpr int wide_limbs = Limbs::of_sum + (variance ? Limbs::of_squares : 0);

  /// An odd number of words, so that neighbours fall in different banks.
  struct Entry {
    unsigned label;
    Extremes extremes;
    unsigned limbs[2 * wide_limbs + 1];
  };

  __device__ static Entry* entries() {
    __shared__ Entry table[slots];
    return table;
  }

  const Measuring& measuring_;
  int image_, channel_;
  int inserted_ = 0;
};

}  // namespace pixelproof
