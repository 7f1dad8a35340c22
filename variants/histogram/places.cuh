// Quicker ways to a bin than `Binning`. An FMA that rounds down, and adds a number beside which a float holds
// only integers, takes the floor of a sample's place in the range.
//
// Each `find` gives samples' bins less `first`, up to `span`. One that is not counted gets at least `span`,
// or the number of bins less `first`.
#pragma once

#include <cmath>
#include <numeric>

#include "variants/histogram/bins.cuh"

namespace pixelproof {

/// Bounds of bins / (high - low). They are equal if a `Real` holds it.
template <class Real>
struct ScaleBounds {
  explicit ScaleBounds(const HistogramProblem& problem) {
    const double width = double{problem.high} - problem.low;
    const double scale = problem.bins / width;
    const auto nearest = static_cast<Real>(std::fmin(scale, std::numeric_limits<Real>::max()));
    const bool is_exact = width + problem.low == problem.high && problem.high - width == problem.low &&
                          std::fma(double{nearest}, width, -problem.bins) == 0;
    // Each rounding is half an epsilon at most: two of doubles, and then of `nearest` and of the product.
    const Real slack = is_exact ? 0 : 2 * std::numeric_limits<Real>::epsilon();
    least = nearest * (1 - slack), most = nearest * (1 + slack);
  }

  Real least, most;
};

/// In `f32`, for the usual ranges, where that leaves no doubt.
class FloatPlaces {
 public:
  explicit FloatPlaces(const HistogramProblem& problem)
      : low_(problem.low),
        high_(problem.high),
        last_(to_whole + static_cast<float>(problem.bins - 1)),
        scale_(ScaleBounds<float>(problem).most) {}

  /// Either only the floor rounds; or whole samples between whole ends have places that are multiples of 1 /
  /// d, where d is the scale's denominator, and an excess below 2^-21 x bins leaves each with the right
  /// floor.
  static bool are_right_for(const HistogramProblem& problem) {
    const ScaleBounds<float> scale(problem);
    const bool is_exact = scale.least == scale.most && std::isnormal(scale.most);
    if (is_exact && problem.low == 0 && problem.in.type != Type::s32) return true;
    const auto is_whole = [](float end) { return std::fabs(end) <= to_whole && end == std::floor(end); };
    if (is_floating(problem.in.type) || !is_whole(problem.low) || !is_whole(problem.high)) return false;
    const auto width = static_cast<int64_t>(problem.high - problem.low);
    return is_exact || width / std::gcd(width, problem.bins) * problem.bins <= 1 << 21;
  }

  /// A copy for a whole warp to make. After a shuffle its numbers stay in registers; otherwise each sample
  /// would load them again.
  [[nodiscard]] __device__ FloatPlaces held() const {
    FloatPlaces copy = *this;
    for (float* number : {&copy.low_, &copy.high_, &copy.last_, &copy.scale_})
      *number = __shfl_sync(all_lanes, *number, 0);
    return copy;
  }

  template <class T, int count>
  __device__ void find(const T (&samples)[count], int first, unsigned span, unsigned (&bins)[count]) const {
    // A place below 0 has smaller bits than `to_whole`, or a sign: either way it ends far past the span.
    const unsigned origin = __float_as_uint(to_whole) + first;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const auto sample = static_cast<float>(samples[i]);
      const float place = sample == high_ ? last_ : __fmaf_rd(sample - low_, scale_, to_whole);
      bins[i] = lesser(__float_as_uint(place) - origin, span);
    }
  }

 private:
  static constexpr float to_whole = 0x1p23F;

  float low_, high_, last_, scale_;
};

/// In doubles, for any range: once with every rounding down, and once with every rounding up. Only where the
/// floors differ does `Binning` decide.
class BoundedPlaces {
 public:
  explicit BoundedPlaces(const HistogramProblem& problem)
      : low_(problem.low), high_(problem.high), scale_(problem), last_(problem.bins - 1), exact_(problem) {}

  [[nodiscard]] __device__ const BoundedPlaces& held() const { return *this; }

  template <class T, int count>
  __device__ void find(const T (&samples)[count], int first, unsigned span, unsigned (&bins)[count]) const {
    constexpr double to_whole = 0x1p52;
    constexpr unsigned doubtful = 0xffffffff;
    bool has_doubt = false;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const double sample = samples[i];
      const int lower = __double2loint(__fma_rd(__dadd_rd(sample, -low_), scale_.least, to_whole));
      const int upper = __double2loint(__fma_rd(__dadd_ru(sample, -low_), scale_.most, to_whole));
      const int bin = lesser(upper, last_);
      const unsigned counted = lower < bin ? doubtful : lesser(static_cast<unsigned>(bin) - first, span);
      bins[i] = sample >= low_ && sample <= high_ ? counted : span;
      has_doubt |= bins[i] == doubtful;
    }
    if (!has_doubt) return;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      if (bins[i] == doubtful) bins[i] = lesser<unsigned>(settle(exact_, samples[i]) - first, span);
    }
  }

 private:
  __device__ __attribute__((noinline)) static int settle(Binning exact, double sample) {
    return exact(sample);
  }

  double low_, high_;
  ScaleBounds<double> scale_;
  int last_;
  Binning exact_;
};

}  // namespace pixelproof
