// From a few sums in double to their samples. The output's type and rounding each cost one branch for them
// all.
#pragma once

#include <pixelproof/filter.hpp>

#include "variants/common/rounding.cuh"
#include "variants/filter/any_column.cuh"

namespace pixelproof {

/// A result lies between its sum x scale x (1 - share) - reach and its sum x scale x (1 + share) + reach. A
/// share is only for sums that are not negative.
struct SumError {
  double share = 0, reach = 0;
};

class DoubleEnd {
 public:
  explicit DoubleEnd(const FilterProblem& problem, double scale = 1)
      : scale_(scale),
        half_(problem.rounding == Rounding::nearest_away ? 0.5 : 0),
        type_(problem.out.type),
        bytes_(size_of(type_)),
        is_even_(problem.rounding == Rounding::nearest_even),
        may_be_nan_(is_floating(problem.in.type)),
        least_(is_floating(type_) ? 0 : static_cast<int>(lowest_of(type_))),
        most_(is_floating(type_) ? 0 : static_cast<int>(highest_of(type_))) {}

  /// Gives each sample's bits, and returns a bit for each that is in doubt. A type that is `Known` is that of
  /// the input and the output.
  template <class Known = void, int count>
  __device__ unsigned narrow(const double (&sums)[count], SumError error, unsigned (&samples)[count]) const {
    if constexpr (std::is_void_v<Known>) {
      if (type_ == Type::f32) return to_floats<float>(sums, error, samples);
      return type_ == Type::f16 ? to_floats<Half>(sums, error, samples)
                                : to_integers(sums, error, samples, may_be_nan_);
    } else if constexpr (is_float<Known>) {
      return to_floats<Known>(sums, error, samples);
    } else {
      return to_integers(sums, error, samples, false);
    }
  }

  /// Stores the samples whose bits are `wanted`, one below the other.
  template <class Known = void, int count>
  __device__ void store_column(const unsigned (&samples)[count], unsigned wanted, std::byte* to,
                               int64_t pitch) const {
    const auto store = [&]<class Bits>(Bits, bool all) {
#pragma unroll
      for (int i = 0; i < count; ++i, to += pitch) {
        if (all || (wanted >> i & 1) != 0) *reinterpret_cast<Bits*>(to) = static_cast<Bits>(samples[i]);
      }
    };
    on_bits_of_size<Known>(
        bytes_, [&](auto bits) { wanted == (1U << count) - 1 ? store(bits, true) : store(bits, false); });
  }

 private:
  template <int count, class Round>
  __device__ unsigned compare(const double (&sums)[count], SumError error, unsigned (&samples)[count],
                              Round round) const {
    const double lower = fma(-error.share, scale_, scale_);
    const double higher = fma(error.share, scale_, scale_);
    unsigned high[count];
    unsigned differences = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      samples[i] = round(fma(sums[i], lower, -error.reach)),
      high[i] = round(fma(sums[i], higher, error.reach));
      differences |= samples[i] ^ high[i];
    }
    if (differences == 0) [[likely]]
      return 0;
    unsigned doubts = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) doubts |= samples[i] == high[i] ? 0 : 1U << i;
    return doubts;
  }

  template <int count>
  __device__ unsigned to_integers(const double (&sums)[count], SumError error, unsigned (&samples)[count],
                                  bool may_be_nan) const {
    const unsigned doubts =
        is_even_ ? compare(sums, error, samples, [](double sum) { return __double2int_rn(sum); })
                 : compare(sums, error, samples,
                           [&](double sum) { return __double2int_rz(__dadd_rz(sum, copysign(half_, sum))); });
#pragma unroll
    for (unsigned& sample : samples) sample = lesser(greater(static_cast<int>(sample), least_), most_);
    if (may_be_nan) {
#pragma unroll
      for (int i = 0; i < count; ++i) samples[i] = isnan(sums[i]) ? 0 : samples[i];
    }
    return doubts;
  }

  template <class T, int count>
  __device__ unsigned to_floats(const double (&sums)[count], SumError error,
                                unsigned (&samples)[count]) const {
    const auto value_of = [&](int i) { return static_cast<float>(from_bits<T>(samples[i])); };
    const unsigned doubts =
        compare(sums, error, samples, [](double sum) -> unsigned { return bits_of(static_cast<T>(sum)); });
    float mixed = 0;  // One test for all.
#pragma unroll
    for (int i = 0; i < count; i += 2) mixed = fmaf(value_of(i), value_of(i + 1), mixed);
    if (!isnan(mixed)) [[likely]]
      return doubts;
#pragma unroll
    for (int i = 0; i < count; ++i)
      samples[i] = isnan(value_of(i)) ? bits_of(canonical_nan<T>()) : samples[i];
    return doubts;
  }

  double scale_, half_;
  Type type_;
  int bytes_;
  bool is_even_, may_be_nan_;
  int least_, most_;
};

}  // namespace pixelproof
