// From a weighted mean in double to a sample of any type.
//
// The mean's error is a share of the largest sample under it, so a black area has none, and a huge sample
// troubles only its own windows. If both ends of the interval round alike, that is the answer. Otherwise it
// holds a boundary. But means lie on a grid, of the samples' finest bit over the weights' total: where that
// is coarser than the interval, the mean is the boundary itself, and so a tie.
#pragma once

#include "variants/resize/resizing.cuh"

namespace pixelproof {

/// What a kernel notes of its samples for `DoubleFinish`.
template <class T>
struct SampleSizes {
  /// Otherwise they tell only whether all samples are 0, and the type's range is the bound.
  static constexpr bool are_measured = is_float<T> || sizeof(T) == 4;

  /// The bits of an `f32`.
  __device__ static unsigned of(T sample) {
    if constexpr (are_measured) return __float_as_uint(static_cast<float>(sample)) & 0x7fffffff;
    return static_cast<unsigned>(sample);
  }
  __device__ static unsigned join(unsigned a, unsigned b) { return are_measured ? max(a, b) : a | b; }

  __device__ static unsigned largest(unsigned joined) {
    return are_measured || joined == 0 ? joined : (127 + std::numeric_limits<T>::digits) << 23;
  }

  /// Keeps in `finest` an `f32` that is under every magnitude but 0. Samples are multiples of 2^-24 of its
  /// binade.
  __device__ static void refine(unsigned& finest, unsigned magnitude) {
    if constexpr (is_float<T>) finest = min(finest, magnitude - 1);
  }
  static constexpr unsigned nothing_fine = is_float<T> ? ~0U : (127 + 24) << 23;
};

class DoubleFinish {
 public:
  DoubleFinish(const ResizeProblem& problem, const std::vector<ImagePlan>& plans)
      : type_(problem.out.type),
        truncates_(problem.rounding == Rounding::toward_zero),
        normalises_(problem.normalises) {
    // Each rounding errs by 2^-53 of the weights' magnitudes: one for each tap, 6 to divide and find the
    // ends, and 4 to normalise. Weights that are not exact add 7 on each axis, and their total twice as many
    // as a sum has.
    double share = 0;
    double total = 0;
    for (const ImagePlan& plan : plans) {
      const auto taps = static_cast<double>(plan.taps);
      const double roundings =
          1.01 * (taps + (problem.normalises ? 10 : 6) + (plan.has_exact_weights() ? 0 : 3 * taps + 42));
      share = std::max(share, roundings * 0x1p-53 * plan.x.overshoot() * plan.y.overshoot());
      total = std::max(total, plan.x.largest_total() * plan.y.largest_total());
    }
    double scale = 0;
    for (int channel = 0; channel < problem.in.channels; ++channel) {
      scale = std::max(scale, 1 / std::fabs(double{problem.std[channel]}));
      largest_mean_ = std::max(largest_mean_, bits_of(std::fabs(problem.mean[channel])));
    }
    share_ = share * scale * (largest_mean_ != 0 ? 2 : 1) * 0x1p896;

    // With exponents L and F of the largest and the finest, the interval is under 4 x share x 2^L wide, and
    // the grid has steps of at least 2^(F - 24) / total.
    const int binades = -std::ilogb(share * total) - 27;
    tie_binades_ = problem.normalises || binades < -300 ? INT32_MIN : binades * binade;
    if (is_floating(type_)) {
      nan_ = type_ == Type::f16 ? Half::quiet_nan : 0x7fc00000;
      if (!problem.normalises && std::ranges::all_of(plans, &ImagePlan::has_binary_weights))
        exact_binades_ = 53 - traits_of(problem.in.type).digits -
                         std::ranges::max(plans, {}, &ImagePlan::weight_bits).weight_bits;
      return;
    }
    lowest_ = static_cast<int>(lowest_of(type_)), highest_ = static_cast<int>(highest_of(type_));
    const bool is_even = problem.rounding == Rounding::nearest_even;
    if (!is_even) flip_ = tie_bit_ = 1U << 31;
    if (problem.normalises || type_ != problem.in.type || size_of(type_) == 4 || (lowest_ < 0 && !is_even))
      return;

    // The margin lifts every mean that may be on a boundary just past it.
    const double margin = std::ceil(share * 0x1p48) + 1;
    fixed_offset_ = 0x1.8p20 + (truncates_ ? 0 : 0.5) + margin * 0x1p-32;
    tie_fraction_ = static_cast<unsigned>(2 * margin);
    doubtful_fraction_ = 2 * margin * 0x1p-32 * 2 * total < 1 ? 0 : tie_fraction_;
    tie_mask_ = is_even ? ~1 : ~0;
  }

  /// Otherwise neither `store` nor `is_level` gains by knowing a window's samples.
  [[nodiscard]] __device__ bool needs_sizes() const {
    return fixed_offset_ == 0 || (truncates_ && doubtful_fraction_ != 0);
  }

  [[nodiscard]] __device__ bool may_be_exact() const { return exact_binades_ >= 0; }

  /// Whether no sum rounds, of floats whose `SampleSizes` lie between these.
  [[nodiscard]] __device__ bool is_exact(unsigned largest, unsigned finest) const {
    return largest < infinity &&
           static_cast<int>(largest >> 23) - static_cast<int>(finest >> 23) <= exact_binades_;
  }

  /// As `store`, for such means.
  template <int count, class Place, class IsPresent>
  __device__ void store_exact(const double (&means)[count], Place place, IsPresent is_present) const {
    const auto store_as = [&]<class T>(T) {
#pragma unroll
      for (int i = 0; i < count; ++i) {
        const BitsOf<T> sample = bits_of(static_cast<T>(means[i]));
        if (is_present(i)) *place(sample, i) = sample;
      }
    };
    type_ == Type::f32 ? store_as(0.0F) : store_as(Half{});
  }

  /// Of a window whose samples differ in these bits. One level's mean is a whole number, so `store` was right
  /// to take it for the boundary.
  template <class T>
  [[nodiscard]] __device__ bool is_level(unsigned differing) const {
    return !SampleSizes<T>::are_measured && !normalises_ && differing == 0;
  }

  /// Stores mean i at `place(Bits{}, i)`, if `is_present(i)`, and returns a bit for each that is in doubt.
  /// They are already normalised, and none is -0. `joined(i)` gives the `SampleSizes` under one. A NaN among
  /// them may have a weight of 0, unless `trusted` has the mean's bit.
  template <class T, int count, class Joined, class Place, class IsPresent>
  __device__ unsigned store(const double (&means)[count], Joined joined, unsigned finest, unsigned trusted,
                            Place place, IsPresent is_present) const {
    const auto put = [&]<class Bits>(Bits, int i, unsigned sample) {
      if (is_present(i)) *place(Bits{}, i) = sample;
    };
    if (!SampleSizes<T>::are_measured && fixed_offset_ != 0) return store_fixed<BitsOf<T>>(means, put);

    // An `f32`'s bits, three places down, are a double's that is 2^896 times smaller.
    unsigned largest[count];
    double ends[count][2];
    unsigned most = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      largest[i] = max(SampleSizes<T>::largest(joined(i)), largest_mean_);
      const double size = __longlong_as_double(int64_t{largest[i]} << 29);
      ends[i][0] = fma(size, -share_, means[i]), ends[i][1] = fma(size, share_, means[i]);
      if (is_float<T>) most = max(most, largest[i]);
    }
    unsigned splits[count];
    const auto store_as = [&](auto bits, auto convert, auto clamp) {
#pragma unroll
      for (int i = 0; i < count; ++i) {
        const unsigned below = convert(ends[i][0]);
        const unsigned above = convert(ends[i][1]);
        splits[i] = below ^ above;
        put(bits, i, clamp(((below ^ flip_) & tie_bit_) != 0 ? above : below));
      }
    };
    const auto as_it_is = [](unsigned sample) { return sample; };
    if (type_ == Type::f32) {
      store_as(0U, [](double end) { return bits_of(static_cast<float>(end)); }, as_it_is);
    } else if (type_ == Type::f16) {
      store_as(std::uint16_t{}, [](double end) { return bits_of(Half(end)); }, as_it_is);
    } else {
      on_bits_of(type_, [&](auto bits) {
        store_as(
            bits, [&](double end) { return truncates_ ? __double2int_rz(end) : __double2int_rn(end); },
            [&](int sample) { return clamped(sample); });
      });
    }
    unsigned any_split = 0;
#pragma unroll
    for (const unsigned split : splits) any_split |= split;
    if (any_split == 0 && most < infinity) return 0;

    unsigned doubts = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      // Boundaries are multiples of 2^-24 of this: a float's own binade, or 2^23 for whole numbers.
      const int own =
          highest_ != 0 ? (127 + 23) * binade : (__double2hiint(means[i]) & INT32_MAX) - 896 * binade;
      if (splits[i] != 0 &&
          static_cast<int>(largest[i] >> 3) - lesser(own, static_cast<int>(finest >> 3)) > tie_binades_)
        doubts |= 1U << i;
    }
    if (most < infinity) return doubts;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      if (largest[i] < infinity) continue;
      on_bits_of(type_, [&](auto bits) { put(bits, i, nan_); });
      doubts = largest[i] > infinity && (trusted >> i & 1) != 0 ? doubts & ~(1U << i) : doubts | 1U << i;
    }
    return doubts;
  }

 private:
  static constexpr int binade = 1 << 20;  ///< In a double's high word.
  static constexpr unsigned infinity = 0x7f800000;

  [[nodiscard]] __device__ int clamped(int sample) const {
    return lesser(greater(sample, lowest_), highest_);
  }

  /// For up to 16 bits that keep their type, with no conversion. After the offset, a double's high word
  /// counts the mean's whole part, and its low word is the fraction.
  template <class Bits, int count, class Put>
  __device__ unsigned store_fixed(const double (&means)[count], Put put) const {
    constexpr int zero = 0x41380000;
    unsigned fractions[count];
    unsigned least = ~0U;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const double fixed = means[i] + fixed_offset_;
      int whole = __double2hiint(fixed);
      fractions[i] = __double2loint(fixed), least = min(least, fractions[i]);
      if (fractions[i] < tie_fraction_) whole &= tie_mask_;
      put(Bits{}, i, clamped(whole - zero));
    }
    if (least >= doubtful_fraction_) return 0;
    unsigned doubts = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) doubts |= fractions[i] < doubtful_fraction_ ? 1U << i : 0;
    return doubts;
  }

  Type type_;
  bool truncates_, normalises_;
  double share_;
  unsigned largest_mean_ = 0;
  int tie_binades_;  ///< The most by which the largest may pass the finest, for a tie to be sure.
  unsigned flip_ = 0, tie_bit_ = 1;  ///< A tie goes up if the sample below it is odd; or else, not negative.
  int exact_binades_ = -1;           ///< Likewise for no sum to round, on the way to a float.
  unsigned nan_ = 0;
  int lowest_ = 0, highest_ = 0;
  double fixed_offset_ = 0;  ///< 0 unless `store_fixed` serves.
  unsigned tie_fraction_ = 0, doubtful_fraction_ = 0;
  int tie_mask_ = 0;
};

}  // namespace pixelproof
