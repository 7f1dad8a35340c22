// One axis of a resize, in whole numbers. Output x has its centre at (step x + start) / unit, and a tap's
// weight depends on its distance from there, in those units, against the filter's radius.
//
// Each side's negative weights add up to at most a third of its positive ones, so the magnitudes of an
// output's weights add up to at most twice their total, even when some are dropped.
#pragma once

#include <cmath>
#include <numeric>

#include <pixelproof/resize.hpp>

#include "variants/common/tiling.cuh"
#include "variants/common/wide_number.cuh"

namespace pixelproof {

template <class Int>
struct Taps {
  Int base, rest;   ///< The centre is `rest` units past input `base`.
  Int first, last;  ///< With the edge clamped, they may lie outside the image.
};

struct Axis {
  Axis(const Resampling& how, int input_count, int output_count)
      : filter(how.filter),
        drops(how.edge == Edge::drop),
        a(how.filter == ResizeFilter::cubic ? how.cubic : 0),
        inputs(input_count),
        outputs(output_count) {
    const int ends = how.mapping == Mapping::ends ? 1 : 0;
    const int64_t n = outputs > ends ? inputs - ends : 0;
    const int64_t m = greater(outputs - ends, 1);
    step = 2 * n, unit = 2 * m;
    start = how.mapping == Mapping::half_pixel && filter != ResizeFilter::area ? n - m : 0;
    if (filter == ResizeFilter::nearest && how.mapping != Mapping::corner) start += m;
    const int64_t common = std::gcd(std::gcd(step, unit), start);
    step /= common, start /= common, unit /= common;
    radius = filter == ResizeFilter::area || (how.antialias && step > unit) ? step : unit;
    rise = filter == ResizeFilter::area ? unit : reach();
    fall = filter == ResizeFilter::nearest ? 1 : reach();
    peak = lesser(rise, fall);
    by_unit = IndexDivider(static_cast<unsigned>(unit));
    while (std::ldexp(a, fraction_bits) != std::trunc(std::ldexp(a, fraction_bits))) ++fraction_bits;
  }

  /// `Int` must hold step x outputs.
  template <class Int>
  [[nodiscard]] __device__ Taps<Int> taps(Int output) const {
    const Int base = centre(output) < 0 ? -1 : whole_units(centre(output));
    const Int rest = centre(output) - base * static_cast<Int>(unit);
    Taps<Int> found{base, rest, base - whole_units<Int>(static_cast<Int>(rise) - rest - 1),
                    base + whole_units<Int>(static_cast<Int>(fall) + rest - 1)};
    if (drops) found.first = greater<Int>(found.first, 0), found.last = lesser<Int>(found.last, inputs - 1);
    return found;
  }

  /// The one tap of `nearest`.
  [[nodiscard]] __device__ int nearest(int output) const { return clamped(whole_units(centre(output))); }

  template <class Int>
  [[nodiscard]] __device__ Int centre(Int output) const {
    return static_cast<Int>(step) * output + static_cast<Int>(start);
  }

  /// Of a distance that is not negative.
  template <class Int>
  [[nodiscard]] __device__ Int whole_units(Int distance) const {
    if constexpr (sizeof(Int) == sizeof(int)) return static_cast<int>(by_unit.quotient(distance));
    return distance < int64_t{1} << 31 ? by_unit.quotient(static_cast<unsigned>(distance)) : distance / unit;
  }

  template <class Int>
  [[nodiscard]] __device__ int clamped(Int input) const {
    return static_cast<int>(lesser<Int>(greater<Int>(input, 0), inputs - 1));
  }

  /// A multiple of 2^-`fraction_bits`. No subtraction cancels, so a cubic's is within 7 roundings; the
  /// others' are exact.
  template <class Int>
  [[nodiscard]] __device__ double weight(const Taps<Int>& of, Int input) const {
    const Int offset = (input - of.base) * static_cast<Int>(unit) - of.rest;
    if (filter != ResizeFilter::cubic) return static_cast<double>(trapezoid(offset));
    const double d = fabs(static_cast<double>(offset));
    const auto r = static_cast<double>(static_cast<Int>(radius));
    return d < r ? inner_lobe(d, r) : outer_lobe(d, r);
  }

  /// Any filter but the cubic, at an offset from the centre. Out of its reach, it is 0 or less.
  template <class Int>
  [[nodiscard]] __device__ Int trapezoid(Int offset) const {
    return lesser(lesser(static_cast<Int>(rise) + offset, static_cast<Int>(fall) - offset),
                  static_cast<Int>(peak));
  }

  [[nodiscard]] __device__ double inner_lobe(double d, double r) const {
    return (r - d) * ((r - d) * (r + 2 * d) - a * d * d);
  }
  [[nodiscard]] __device__ double outer_lobe(double d, double r) const {
    return a * (d - r) * (2 * r - d) * (2 * r - d);
  }

  /// Adds `term` x the exact weight to `sum`.
  __device__ __attribute__((noinline)) void add_weighted(WideNumber& sum, const WideNumber& term,
                                                         const Taps<int64_t>& of, int64_t input) const {
    if (filter != ResizeFilter::cubic) return sum.add_product(term, weight(of, input));
    const double d = fabs(static_cast<double>((input - of.base) * unit - of.rest));
    const auto r = static_cast<double>(radius);
    const double root = d < r ? d : 2 * r - d;
    const WideNumber nearness(r - d);
    WideNumber factor(-a);
    factor.multiply(root), factor.multiply(root);
    if (d < r) factor.add_product(nearness, r + 2 * d);
    factor.multiply(r - d);
    sum.add_product(term, factor);
  }

  /// Before the edge is clamped.
  [[nodiscard]] __host__ __device__ int64_t most_taps() const {
    if (filter == ResizeFilter::nearest) return 1;
    return filter == ResizeFilter::area ? (radius + unit - 2) / unit + 1 : ceil_div(2 * reach(), unit);
  }

  /// Then the centres fit an `int`, as they do for longer sides in a simple ratio.
  [[nodiscard]] bool is_short() const {
    const int side = greater(inputs, outputs);
    return side < 1 << 15 || (side < 1 << 20 && (inputs + 4) * unit < most_units);
  }

  /// Whether every output's weights have the same total.
  [[nodiscard]] bool has_one_total() const {
    return filter == ResizeFilter::area || (radius == unit && !drops);
  }

  /// At least an output's total, in units of 2^-`fraction_bits`; with `has_one_total`, just that.
  [[nodiscard]] double largest_total() const {
    if (filter == ResizeFilter::nearest) return 1;
    const auto r = static_cast<double>(radius);
    const double highest = std::ldexp(filter == ResizeFilter::cubic ? r * r * r : r, fraction_bits);
    return has_one_total()
               ? highest
               : highest * (r / static_cast<double>(unit) + 1) * (filter == ResizeFilter::cubic ? 1.25 : 1);
  }

  /// At least the sum of the weights' magnitudes, over their total.
  [[nodiscard]] double overshoot() const {
    if (filter != ResizeFilter::cubic) return 1;
    if (has_one_total()) return 1 - a / 2;
    // A side's lobes have areas of at least 1/2 and of -A/12, and peaks of 1 and of 4A/27. A sum of samples
    // of one is within its peak of its area.
    const double ratio = static_cast<double>(radius) / static_cast<double>(unit);
    const double share =
        ratio > 2 ? std::fmin(-a * (ratio / 12 + 4.0 / 27) / (ratio / 2 - 1), 1.0 / 3) : 1.0 / 3;
    return (1 + share) / (1 - share);
  }

  [[nodiscard]] __host__ __device__ int64_t reach() const {
    return filter == ResizeFilter::cubic ? 2 * radius : radius;
  }

  static constexpr int64_t most_units = 1 << 30;

  ResizeFilter filter;
  bool drops;
  float a;
  int fraction_bits = 0;  ///< Those of `a`.
  int inputs, outputs;
  int64_t step, start, unit, radius;
  int64_t rise, fall;  ///< The taps lie nearer than these, before the centre and after it.
  int64_t peak;
  IndexDivider by_unit;
};

}  // namespace pixelproof
