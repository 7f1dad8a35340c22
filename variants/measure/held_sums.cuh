// One label's samples on their way to its accumulator: first in a thread's registers, then in a block's
// shared memory.
#pragma once

#include "runtime/intrinsics.cuh"
#include "variants/measure/limbs.cuh"

namespace pixelproof {

/// Of up to 2^15 integers of up to 16 bits.
template <bool variance>
struct IntegerSums {
  using Level = int;
  static constexpr bool may_round = false;
  static constexpr int terms = variance ? 2 : 1;
  static constexpr int most_limbs = variance ? 3 : 1;

  /// Becomes the sums of the samples for which `is_own(index)` holds. One word has both their sum, which is
  /// within 2^21 of 0, and above it their count.
  template <int length, class IsOwn>
  __device__ bool take(const int (&samples)[length], IsOwn is_own) {
    static_assert(length <= 32);
    *this = {};
    int both = 1 << 21;
#pragma unroll
    for (int i = 0; i < length; ++i) {
      if (!is_own(i)) continue;
      both += samples[i] + (1 << 22);
      least = min(least, samples[i]), greatest = max(greatest, samples[i]);
      if constexpr (variance) sums[1] = add_wide_product(sums[1], samples[i], samples[i]);
    }
    count = both >> 22;
    sums[0] = (both & ((1 << 22) - 1)) - (1 << 21);
    return true;
  }

  __device__ bool try_to_add(const IntegerSums& more) {
    count += more.count, least = min(least, more.least), greatest = max(greatest, more.greatest);
#pragma unroll
    for (int i = 0; i < terms; ++i) sums[i] += more.sums[i];
    return true;
  }

  [[nodiscard]] __device__ Extremes extremes() const { return {count, ~order_of(least), order_of(greatest)}; }

  /// As `Limbs::for_each_piece`.
  template <int bits, class Visit>
  __device__ void for_each_piece(const LimbLayout& /*layout*/, Visit visit) const {
    constexpr int per_limb = 32 / bits;
#pragma unroll
    for (int term = 0; term < terms; ++term) {
#pragma unroll
      for (int i = 0; i < per_limb + term; ++i) {
        const int64_t rest = sums[term] >> bits * i;
        const int64_t piece = i + 1 < per_limb + term ? rest & ((int64_t{1} << bits) - 1) : rest;
        if (piece != 0) visit(term * per_limb + i, piece);
      }
    }
  }

  unsigned label = 0, count = 0;
  int least = INT32_MAX, greatest = INT32_MIN;
  int64_t sums[terms]{};
};

/// Of floats or of 32-bit integers, in doubles that have never rounded. If one would, rounding up and
/// rounding down part ways.
template <class Sample, bool variance>
struct DoubleSums {
  using Level = Sample;
  using Limits = cuda::std::numeric_limits<Level>;
  static constexpr bool may_round = true;
  static constexpr int terms = variance ? 3 : 1;
  static constexpr int most_limbs = LimbLayout::most_of_sum + (variance ? LimbLayout::most_of_squares : 0);
  static constexpr Level highest = is_float<Level> ? Limits::infinity() : Limits::max();
  static constexpr Level lowest = is_float<Level> ? -Limits::infinity() : Limits::min();

  /// Becomes the sums of the samples for which `is_own(index)` holds, and says whether they are exact.
  template <int length, class IsOwn>
  __device__ bool take(const Level (&samples)[length], IsOwn is_own) {
    *this = {};
    double down[terms];
#pragma unroll
    for (int i = 0; i < length; ++i) {
      if (is_own(i)) ++count, least = min(least, samples[i]), greatest = max(greatest, samples[i]);
      double one[terms] = {static_cast<double>(is_own(i) ? samples[i] : 0)};
      if constexpr (variance) Limbs::split_square(one[0], one[1], one[2]);
#pragma unroll
      for (int term = 0; term < terms; ++term) {
        sums[term] = i == 0 ? one[term] : __dadd_ru(sums[term], one[term]);
        down[term] = i == 0 ? one[term] : __dadd_rd(down[term], one[term]);
      }
    }
    return agrees_with(down);
  }

  /// Adds nothing if a sum would round.
  __device__ bool try_to_add(const DoubleSums& more) {
    DoubleSums up{label, count + more.count, min(least, more.least), max(greatest, more.greatest)};
    double down[terms];
#pragma unroll
    for (int i = 0; i < terms; ++i)
      up.sums[i] = __dadd_ru(sums[i], more.sums[i]), down[i] = __dadd_rd(sums[i], more.sums[i]);
    const bool is_exact = up.agrees_with(down);
    if (is_exact) *this = up;
    return is_exact;
  }

  [[nodiscard]] __device__ Extremes extremes() const {
    return {count, ~order_of(least), isnan(sums[0]) ? ~0U : order_of(greatest)};
  }

  template <int bits, class Visit>
  __device__ void for_each_piece(const LimbLayout& layout, Visit visit) const {
    Limbs::for_each_piece<bits>(sums, layout, visit);
  }

  /// With a sample that is not finite, only the extremes matter. Opposite infinities stay apart, so that a
  /// sum of NaN means a sample of NaN.
  [[nodiscard]] __device__ bool agrees_with(const double (&down)[terms]) const {
    bool is_exact = true;
#pragma unroll
    for (int i = 0; i < terms; ++i) is_exact = is_exact && sums[i] == down[i];
    return is_exact || (!isfinite(sums[0]) && (least != lowest || greatest != highest));
  }

  unsigned label = 0, count = 0;
  Level least = highest, greatest = lowest;
  double sums[terms]{};
};

template <class Held>
__device__ Held sums_of_one(typename Held::Level sample) {
  Held one;
  one.take({sample}, [](int /*index*/) { return true; });
  return one;
}

/// Lanes that lie a multiple of `period` apart, and hold one label, mostly end up with one holder. Otherwise
/// a large region's lanes would all queue at its entry.
template <class Held>
__device__ void gather_in_warp(Held& held, int period) {
  const int place = over_channels(lane_rank(), period);
#pragma unroll 1
  for (int step = 1; step * period < warp_size; step *= 2) {
    const int distance = step * period;
    unsigned words[sizeof(Held) / sizeof(unsigned)];
    memcpy(words, &held, sizeof held);
#pragma unroll
    for (unsigned& word : words) word = __shfl_down_sync(all_lanes, word, distance);
    Held other;
    memcpy(&other, words, sizeof other);
    const bool takes = (place & (2 * step - 1)) == 0 && lane_rank() + distance < warp_size &&
                       other.label == held.label && held.try_to_add(other);
    if ((__ballot_sync(all_lanes, takes) << distance >> lane_rank() & 1) != 0) held = {};
  }
}

/// Sums in shared memory, which start as zeros. Each limb is two words that take 16 bits of each term.
class SharedSums {
 public:
  static constexpr int most_additions = 1 << 15;

  /// An odd number, so that neighbours fall in different banks.
  __host__ __device__ static constexpr int words_for(int limbs) { return first_limb + 2 * limbs + 1; }

  __device__ explicit SharedSums(unsigned* words) : words_(words) {}

  [[nodiscard]] __device__ unsigned& label() const { return words_[0]; }
  [[nodiscard]] __device__ Extremes& extremes() const { return *reinterpret_cast<Extremes*>(words_ + 1); }

  template <class Held>
  __device__ void add(const Held& held, const LimbLayout& layout) const {
    extremes().add_atomically(held.extremes());
    held.template for_each_piece<16>(layout, [&](unsigned half, int64_t piece) {
      atomicAdd(&words_[first_limb + half], static_cast<unsigned>(piece));
    });
  }

  [[nodiscard]] __device__ int64_t limb(int index, const LimbLayout& layout) const {
    const auto half = [&](int which) -> int64_t {
      const unsigned bits = words_[first_limb + 2 * index + which];
      return index < layout.of_sum ? int64_t{static_cast<int>(bits)} : bits;
    };
    return half(0) + half(1) * 0x10000;
  }

 private:
  static constexpr int first_limb = 4;

  unsigned* words_;
};

/// The passes of `exact-blocks`: for any image; for one of bytes; and for one with no labels that
/// `has_long_rows`.
void add_by_patches(const Measuring& measuring, Context& context);
void add_bytes_by_patches(const Measuring& measuring, Context& context);
void add_whole_planes(const Measuring& measuring, Context& context);

/// Whether nearly all of each row is aligned vectors of whole pixels.
bool has_long_rows(const Batch& in);

}  // namespace pixelproof
