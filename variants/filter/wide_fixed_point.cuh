// Weights as whole numbers of up to five bytes, whose sums fit 64 bits; and the way from such a sum to a
// sample. Five bytes hold any `f32` weights whose sizes are within about 2^15 of each other, with no rounding
// at all.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <vector>

#include <pixelproof/filter.hpp>

#include "runtime/intrinsics.cuh"
#include "variants/common/rounding.cuh"
#include "variants/common/tiling.cuh"
#include "variants/filter/lowest_bit.hpp"

namespace pixelproof {

/// The result is (start + the sum of weight x unsigned sample) / 2^bits / divisor, give or take `doubt` in
/// the sum.
struct WideScaling {
  int64_t start, doubt;
  int bits;
  IndexDivider by_quarters{4};  ///< Four times the divisor's odd part.
  Rounding rounding;
  Type type;
  int least, most;  ///< Of an integer type.

  /// The bits of each sample. `change` is added to the sums first, and is 0 for `f32`.
  template <int count>
  __device__ void finish(const int64_t (&sums)[count], int64_t change, int (&samples)[count]) const {
    const auto each = [&](auto sample_of) {
#pragma unroll
      for (int i = 0; i < count; ++i) samples[i] = sample_of(sums[i]);
    };
    if (type == Type::f32) {
      const float scale = __int_as_float((127 - bits) << 23);
      return each([&](int64_t sum) { return __float_as_int(__ll2float_rn(sum) * scale); });
    }
    const int64_t fraction = (int64_t{1} << bits) - 1;
    const int64_t half = rounding == Rounding::toward_zero ? 0 : fraction / 2 + 1;
    const int tie_mask = rounding == Rounding::nearest_even ? ~1 : ~0;
    if (by_quarters.divisor() == 4 && (least == 0 || rounding == Rounding::nearest_even)) {
      const int64_t offset = change + half;
      each([&](int64_t sum) {
        const auto whole = static_cast<int>((sum + offset) >> bits);
        return ((sum + offset) & fraction) == 0 ? whole & tie_mask : whole;
      });
    } else {
      // In quarters, and odd if it is no whole number of them, a sum stays on its side of every boundary.
      const unsigned bias = half == 0 ? 0 : by_quarters.divisor() / 2;
      each([&](int64_t sum) {
        const int quarters =
            static_cast<int>((sum + change) >> (bits - 2)) | (((sum + change) & fraction >> 2) != 0 ? 1 : 0);
        const unsigned size = abs(quarters) + bias;
        const unsigned whole = by_quarters.quotient(size);
        const auto rounded =
            static_cast<int>(whole * by_quarters.divisor() == size ? whole & tie_mask : whole);
        return quarters < 0 ? -rounded : rounded;
      });
    }
#pragma unroll
    for (int& sample : samples) sample = lesser(greater(sample, least), most);
  }
};

struct WideWeights {
  static constexpr int most_planes = 5;

  std::vector<int64_t> whole;  ///< Row by row.
  int planes;
  WideScaling scaling;

  static std::optional<WideWeights> of(const FilterProblem& problem) {
    const Type in = problem.in.type;
    const Type out = problem.out.type;
    if (problem.window.varies || is_floating(in) || size_of(in) > 2 || out == Type::f16) return std::nullopt;
    const Window window = problem.on_host->window;
    if (std::max(window.width, window.height) > largest_filter_side) return std::nullopt;
    const int twos = std::countr_zero(static_cast<unsigned>(problem.divisor));
    const int odd = problem.divisor >> twos;
    if (odd >= (out == Type::f32 ? 2 : 1 << 24)) return std::nullopt;

    std::vector<double> values;
    for (int j = 0; j < window.height; ++j) {
      for (int i = 0; i < window.width; ++i)
        values.push_back(problem.weight(*problem.on_host, i, j) / (1 << twos));
    }
    const double shift = double{problem.delta} * odd;
    const double levels = 1 << 8 * size_of(in);
    double largest = 0;
    double reach = std::fabs(shift) + odd;
    int bits = greater(2, fraction_bits(shift));
    for (const double value : values) {
      largest = std::max(largest, std::fabs(value)), reach += 1.5 * levels * std::fabs(value);
      bits = greater(bits, fraction_bits(value));
    }
    const auto holds = [](int planes) { return 127 * (std::ldexp(1, 8 * planes) - 1) / 255; };
    bits = lesser(bits, 61 - std::ilogb(reach));
    while (std::ldexp(largest, bits) > holds(most_planes)) --bits;
    if (bits < 2 || (out != Type::f32 && reach > 0x1p28)) return std::nullopt;

    WideWeights found{.planes = 1};
    while (std::ldexp(largest, bits) > holds(found.planes)) ++found.planes;
    const double scale = std::ldexp(1, bits);
    int64_t start = std::llrint(shift * scale);
    double lost = std::fabs(shift * scale - std::rint(shift * scale));
    for (const double value : values) {
      found.whole.push_back(std::llrint(value * scale));
      lost += levels * std::fabs(value * scale - std::rint(value * scale));
      if (in == Type::s16) start -= found.whole.back() * 32768;
    }
    // Any doubt would make every small `f32` doubtful.
    if (lost > (out == Type::f32 ? 0 : scale * 0x1p-12)) return std::nullopt;
    const bool is_whole = out != Type::f32;
    found.scaling = {start,
                     lost == 0 ? 0 : std::llrint(lost) + 2,
                     bits,
                     IndexDivider(4 * odd),
                     problem.rounding,
                     out,
                     is_whole ? static_cast<int>(lowest_of(out)) : 0,
                     is_whole ? static_cast<int>(highest_of(out)) : 0};
    return found;
  }

 private:
  static int fraction_bits(double value) { return value == 0 ? 0 : -lowest_bit(value); }
};

}  // namespace pixelproof
