// Sums in whole numbers, which are exact in any order.
//
// An `f32` is a multiple of 2^-149 below 2^128, and its square one of 2^-298 below 2^256. A limb takes 32
// bits of each term, and has room for the carries of 2^31 samples.
#pragma once

#include "variants/measure/accumulators.cuh"

namespace pixelproof {

/// The limbs that a type needs, for terms that are each the sum of up to 2^15 samples, or of their squares.
struct LimbLayout {
  static constexpr int most_of_sum = 10, most_of_squares = 19;

  __host__ __device__ explicit LimbLayout(const MeasureProblem& problem) {
    const Type type = problem.in.type;
    const bool is_middling = type == Type::f16 || type == Type::s32;  // Of 40 bits, and of 32.
    unit = type == Type::f32 ? -149 : (type == Type::f16 ? -24 : 0);
    of_sum = type == Type::f32 ? most_of_sum : (is_middling ? 2 : 1);
    of_squares = !problem.variance ? 0 : (type == Type::f32 ? most_of_squares : of_sum + 1);
  }

  [[nodiscard]] __host__ __device__ int limbs() const { return of_sum + of_squares; }
  [[nodiscard]] int bytes() const { return static_cast<int>(sizeof(uint64_t)) * limbs(); }

  int unit;  ///< A sample is a multiple of 2 to this power.
  int of_sum, of_squares;
};

struct Limbs {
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
  __device__ static void for_each_piece(const double (&terms)[count], const LimbLayout& layout, Visit visit) {
    if (!isfinite(terms[0])) return;
#pragma unroll
    for (int i = 0; i < count; ++i)
      for_each_piece<bits>(terms[i], i == 0 ? layout.unit : 2 * layout.unit,
                           [&](unsigned limb, int64_t piece) {
                             visit(limb + (i == 0 ? 0 : layout.of_sum * (32 / bits)), piece);
                           });
  }

  __device__ void add(unsigned limb, int64_t piece) {
    atomicAdd(&limbs[limb], static_cast<unsigned long long>(piece));
  }

  __device__ static void sums(Measurement& row, Accumulator& own, const MeasureProblem& problem) {
    const Limbs& all = own.sums<Limbs>();
    const LimbLayout layout(problem);
    // Doubles serve where nothing rounds before each last division, as in most small regions.
    const bool has_sum = all.add_limbs<int64_t>(0, layout.of_sum, layout.unit, row.sum);
    row.mean = row.sum / row.count;
    if (!has_sum || (layout.of_squares != 0 && !all.variance_in_doubles(row, layout)))
      all.finish_in_digits(row, layout, has_sum);
  }

  unsigned long long
      limbs[LimbLayout::most_of_sum + LimbLayout::most_of_squares];  ///< Those of the sum are signed.

 private:
  /// Sets `total` to the worth of some limbs, and says whether that is exact.
  template <class Limb>
  __device__ bool add_limbs(int first, int count, int unit, double& total) const {
    double worth = __hiloint2double((1023 + unit) << 20, 0);
    double down = total = 0;
    bool are_short = true;
#pragma unroll 10
    for (int i = 0; i < count; ++i, worth *= 0x1p32) {
      const auto limb = static_cast<double>(static_cast<Limb>(limbs[first + i]));
      are_short = are_short && fabs(limb) < 0x1p53;
      total = __fma_ru(limb, worth, total), down = __fma_rd(limb, worth, down);
    }
    return are_short && total == down;
  }

  /// From an exact sum. Returns false if it rounds too early.
  __device__ bool variance_in_doubles(Measurement& row, const LimbLayout& layout) const {
    const double count = row.count;
    double squares = 0;
    if (!add_limbs<uint64_t>(layout.of_sum, layout.of_squares, 2 * layout.unit, squares)) return false;
    const double spread = __fma_ru(-row.sum, row.sum, __dmul_ru(count, squares));
    row.variance = spread / (count * count);
    return spread == __fma_rd(-row.sum, row.sum, __dmul_rd(count, squares)) && count < 0x1p26;
  }

  __device__ void finish_in_digits(Measurement& row, const LimbLayout& layout, bool has_sum) const {
    const auto count = static_cast<unsigned>(row.count);
    const int digits = lesser(layout.of_sum + 1, LimbLayout::most_of_sum);
    unsigned sum[LimbLayout::most_of_sum];
    const auto carry = [&](int sign) {
      int64_t carried = 0;
#pragma unroll
      for (int i = 0; i < LimbLayout::most_of_sum; ++i, carried >>= 32)
        sum[i] = carried += i < layout.of_sum ? sign * static_cast<int64_t>(limbs[i]) : 0;
      return carried;
    };
    const double sign = carry(1) < 0 ? -1 : 1;
    if (sign < 0) carry(-1);
    if (!has_sum) {
      row.sum = sign * nearest_quotient(sum, digits, layout.unit, count, 0);
      row.mean = sign * nearest_quotient(sum, digits, layout.unit, count, 1);
    }
    if (layout.of_squares == 0) return;

    // count x the squares, less the square of the sum.
    unsigned spread[2 * LimbLayout::most_of_sum];
    uint64_t carried = 0;
    uint64_t product = 0;
#pragma unroll 1
    for (int i = 0; i < 2 * digits; ++i, carried >>= 32, product >>= 32) {
      if (i < layout.of_squares) carried += limbs[layout.of_sum + i];
      spread[i] = product += (carried & 0xffffffff) * count;
    }
    int first = digits;  // Most of the sum's digits are zeros.
    int end = 0;
#pragma unroll
    for (int i = 0; i < LimbLayout::most_of_sum; ++i) {
      if (sum[i] != 0) first = lesser(first, i), end = i + 1;
    }
#pragma unroll 1
    for (int i = first; i < end; ++i) {
      uint64_t owed = 0;
#pragma unroll 1
      for (int j = first; j < end || (owed != 0 && i + j < 2 * digits); ++j) {
        if (j < end) owed += uint64_t{sum[i]} * sum[j];
        const auto taken = static_cast<unsigned>(owed);
        owed = (owed >> 32) + (spread[i + j] < taken ? 1 : 0);
        spread[i + j] -= taken;
      }
    }
    row.variance = nearest_quotient(spread, 2 * digits, 2 * layout.unit, count, 2);
  }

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
    const double inverse = __drcp_rz(divisor);
#pragma unroll 1
    for (; times > 0; --times) {
      uint64_t rest = 0;
#pragma unroll
      for (unsigned& digit : top) {
        rest = rest << 32 | digit;
        // Three roundings down lose under 2^-50 of a quotient below 2^32, so it is at most one short.
        digit = __double2uint_rz(__dmul_rz(__ull2double_rz(rest), inverse));
        rest -= uint64_t{digit} * divisor;
        if (rest >= divisor) ++digit, rest -= divisor;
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
