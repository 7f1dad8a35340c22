#pragma once

#include "variants/common/rounding.cuh"

namespace pixelproof {

/// A binary number that adds and multiplies with no rounding, for the few results that a double leaves in
/// doubt. From its highest bit to its lowest it may span 860.
///
/// Give each a name. nvcc 13.0 can put two temporaries of one call in one place on the stack.
class WideNumber {
 public:
  WideNumber() = default;

  /// Of a finite double.
  __device__ __attribute__((noinline)) explicit WideNumber(double value) {
    if (value == 0) return;
    lowest_ = (ilogb(value) - 52 + 50 * digit_bits) / digit_bits - 50;
    for (double rest = ldexp(value, -lowest_ * digit_bits); rest != 0;) {
      const double above = rint(rest / base);
      append(static_cast<int>(rest - above * base));
      rest = above;
    }
  }

  __device__ __attribute__((noinline)) void add_product(const WideNumber& a, const WideNumber& b) {
    if (a.count_ == 0 || b.count_ == 0) return;
    const int first = a.lowest_ + b.lowest_;
    const int last = first + a.count_ + b.count_;
    WideNumber sum;
    sum.lowest_ = count_ == 0 ? first : lesser(lowest_, first);
    const int end = (count_ == 0 ? last : greater(lowest_ + count_, last)) + 1;
    int64_t carried = 0;
#pragma unroll 1
    for (int place = sum.lowest_; place < end; ++place) {
      carried += digit(place);
#pragma unroll 1
      for (int i = greater(place - first - b.count_ + 1, 0); i < lesser(a.count_, place - first + 1); ++i)
        carried += int64_t{a.digits_[i]} * b.digits_[place - first - i];
      const int64_t above = (carried + base / 2) >> digit_bits;
      sum.append(static_cast<int>(carried - above * base));
      carried = above;
    }
    while (sum.count_ > 0 && sum.digits_[sum.count_ - 1] == 0) --sum.count_;
    lowest_ = sum.lowest_, count_ = sum.count_;
#pragma unroll 1
    for (int i = 0; i < count_; ++i) digits_[i] = sum.digits_[i];
  }

  __device__ __attribute__((noinline)) void add_product(const WideNumber& a, double b) {
    const WideNumber factor(b);
    add_product(a, factor);
  }

  __device__ __attribute__((noinline)) void multiply(double by) {
    const WideNumber old = *this;
    count_ = 0;
    add_product(old, by);
  }

  [[nodiscard]] __device__ bool is_zero() const { return count_ == 0; }

  /// The whole warp calls it, and each lane ends with the sum of all.
  __device__ void add_over_warp() {
#pragma unroll 1
    for (int distance = 1; distance < warp_size; distance *= 2) {
      WideNumber other;
      other.lowest_ = __shfl_xor_sync(all_lanes, lowest_, distance);
      other.count_ = __shfl_xor_sync(all_lanes, count_, distance);
#pragma unroll 1
      for (int i = 0; __any_sync(all_lanes, i < count_); ++i)
        other.digits_[i] = __shfl_xor_sync(all_lanes, i < count_ ? digits_[i] : 0, distance);
      add_product(other, 1);
    }
  }

  /// A double that `narrow` rounds as it would the exact quotient. Every boundary between two samples has
  /// under 40 bits, so it is enough to know on which side of the nearest such number the quotient lies.
  [[nodiscard]] __device__ double over(const WideNumber& divisor) const {
    if (is_zero()) return 0;
    const double estimate = ldexp(leading() / divisor.leading(),
                                  (lowest_ + count_ - divisor.lowest_ - divisor.count_) * digit_bits);
    constexpr long long dropped = 1 << 13;
    const double near = __longlong_as_double((__double_as_longlong(estimate) + dropped / 2) & -dropped);
    WideNumber excess = *this;
    excess.add_product(divisor, -near);
    return rounded_to_odd(near, excess.leading() * divisor.leading());
  }

 private:
  static constexpr int digit_bits = 24;
  static constexpr int base = 1 << digit_bits;

  [[nodiscard]] __device__ int digit(int place) const {
    return place >= lowest_ && place < lowest_ + count_ ? digits_[place - lowest_] : 0;
  }

  __device__ void append(int next) {
    if (count_ == 0 && next == 0) {
      ++lowest_;
    } else {
      digits_[count_++] = next;
    }
  }

  /// The value to a double's precision, in units of its highest digit.
  [[nodiscard]] __device__ double leading() const {
    double value = 0;
#pragma unroll 1
    for (int place = -4; place < 0; ++place) value = value / base + digit(lowest_ + count_ + place);
    return value;
  }

  int lowest_ = 0, count_ = 0;
  int digits_[42];  ///< Signed, and at most half the base, so the highest has the number's sign.
};

}  // namespace pixelproof
