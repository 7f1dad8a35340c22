// Sums in whole numbers, which are exact in any order.
//
// A sample is a multiple of 2^-149 below 2^128, and its square one of 2^-298 below 2^256. A limb takes 32
// bits of each term, and has room for the carries of 2^31 samples.
#pragma once

#include "variants/measure/accumulators.cuh"

namespace pixelproof {

struct Limbs {
  static constexpr int of_sum = 10, of_squares = 19;
  static constexpr int sum_unit = -149, square_unit = 2 * sum_unit;

  static int bytes(const MeasureProblem& problem) {
    return static_cast<int>(sizeof(uint64_t)) * (of_sum + (problem.variance ? of_squares : 0));
  }

  /// A sample's square is two terms: its first 24 bits, and the rest. Sums of either are often exact in a
  /// double.
  __device__ static void split_square(double sample, double& high, double& low) {
    high = __longlong_as_double(__double_as_longlong(__dmul_rz(sample, sample)) & -(1LL << 29));
    low = fma(sample, sample, -high);
  }

  /// Calls `visit(limb, piece)` for each piece of `bits` bits of a finite multiple of 2^`unit`. Pieces have
  /// its sign.
  template <int bits, class Visit>
  __device__ static void for_each_piece(double term, int unit, Visit visit) {
    if (term == 0) return;
    const auto code = static_cast<uint64_t>(__double_as_longlong(term));
    uint64_t rest = (code & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
    const int zeros = __ffsll(static_cast<long long>(rest)) - 1;
    const unsigned place = static_cast<int>(code >> 52 & 0x7ff) - 1075 + zeros - unit;
    rest >>= zeros;
    int shift = static_cast<int>(place % bits);
#pragma unroll 1
    for (unsigned limb = place / bits; rest != 0; ++limb, rest >>= bits - shift, shift = 0) {
      const auto piece = static_cast<int64_t>(rest << shift & ((uint64_t{1} << bits) - 1));
      visit(limb, term < 0 ? -piece : piece);
    }
  }

  /// `terms` are a sum, and then the two of its squares. Limbs of squares follow those of the sum.
  template <int bits, int count, class Visit>
  __device__ static void for_each_piece(const double (&terms)[count], Visit visit) {
    if (!isfinite(terms[0])) return;
#pragma unroll
    for (int i = 0; i < count; ++i)
      for_each_piece<bits>(terms[i], i == 0 ? sum_unit : square_unit, [&](unsigned limb, int64_t piece) {
        visit(limb + (i == 0 ? 0 : of_sum * 32 / bits), piece);
      });
  }

  __device__ void add(unsigned limb, int64_t piece) {
    atomicAdd(&limbs[limb], static_cast<unsigned long long>(piece));
  }

  template <int count>
  __device__ void add(const double (&terms)[count]) {
    for_each_piece<32>(terms, [&](unsigned limb, int64_t piece) { add(limb, piece); });
  }

  __device__ static void sums(Measurement& row, Accumulator& own, bool variance) {
    const Limbs& all = own.sums<Limbs>();
    const auto count = static_cast<unsigned>(row.count);
    unsigned sum[of_sum];
    const auto carry = [&](int sign) {
      int64_t carried = 0;
#pragma unroll
      for (int i = 0; i < of_sum; ++i, carried >>= 32)
        sum[i] = carried += sign * static_cast<int64_t>(all.limbs[i]);
      return carried;
    };
    const double sign = carry(1) < 0 ? -1 : 1;
    if (sign < 0) carry(-1);
    row.sum = sign * nearest_quotient(sum, of_sum, sum_unit, count, 0);
    row.mean = sign * nearest_quotient(sum, of_sum, sum_unit, count, 1);
    if (!variance) return;

    // count x the squares, less the square of the sum.
    unsigned spread[2 * of_sum];
    uint64_t carried = 0;
    uint64_t product = 0;
#pragma unroll 1
    for (int i = 0; i < 2 * of_sum; ++i, carried >>= 32, product >>= 32) {
      if (i < of_squares) carried += all.limbs[of_sum + i];
      spread[i] = product += (carried & 0xffffffff) * count;
    }
#pragma unroll 1
    for (int i = 0; i < of_sum; ++i) {
      uint64_t owed = 0;
#pragma unroll 1
      for (int j = 0; i + j < 2 * of_sum && sum[i] != 0; ++j) {
        if (j < of_sum) owed += uint64_t{sum[i]} * sum[j];
        const auto taken = static_cast<unsigned>(owed);
        owed = (owed >> 32) + (spread[i + j] < taken ? 1 : 0);
        spread[i + j] -= taken;
      }
    }
    row.variance = nearest_quotient(spread, 2 * of_sum, square_unit, count, 2);
  }

  unsigned long long limbs[of_sum + of_squares];  ///< Those of the sum are signed.

 private:
  /// digits x 2^unit / divisor^times, rounded once. The top five digits leave over 64 bits after two
  /// divisions.
  __device__ __attribute__((noinline)) static double nearest_quotient(const unsigned* digits, int count,
                                                                      int unit, unsigned divisor, int times) {
    while (count > 0 && digits[count - 1] == 0) --count;
    if (count == 0) return 0;
    constexpr int kept = 5;
    unsigned top[kept];
#pragma unroll
    for (int i = 0; i < kept; ++i) top[i] = i < count ? digits[count - 1 - i] : 0;
    bool lost = false;
    for (int i = 0; i < count - kept; ++i) lost = lost || digits[i] != 0;
#pragma unroll 1
    for (; times > 0; --times) {
      uint64_t rest = 0;
#pragma unroll
      for (unsigned& digit : top) {
        rest = rest << 32 | digit;
        digit = rest / divisor;
        rest -= uint64_t{digit} * divisor;
      }
      lost = lost || rest != 0;
    }
#pragma unroll 1
    for (; top[0] == 0; --count)
      top[0] = top[1], top[1] = top[2], top[2] = top[3], top[3] = top[4], top[4] = 0;
    const int spare = __clz(static_cast<int>(top[0]));
    const uint64_t leading =
        uint64_t{__funnelshift_l(top[1], top[0], spare)} << 32 | __funnelshift_l(top[2], top[1], spare);
    lost = lost || (top[2] << spare | top[3] | top[4]) != 0;
    return ldexp(__ull2double_rn(leading | (lost ? 1 : 0)), 32 * (count - 2) - spare + unit);
  }
};

}  // namespace pixelproof
