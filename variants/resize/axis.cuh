// One axis of a resize, in whole numbers. Output x has its centre at (step x + start) / unit, and a tap's
// weight depends on its distance from there, in those units, against the filter's radius.
//
// Each side's negative weights add up to at most a third of its positive ones, so the magnitudes of an
// output's weights add up to at most twice their total, even when some are dropped.
#pragma once

#include <cmath>
#include <numeric>

#include <pixelproof/resize.hpp>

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
    while (std::ldexp(a, fraction_bits) != std::trunc(std::ldexp(a, fraction_bits))) ++fraction_bits;
  }

  /// `Int` must hold step x outputs.
  template <class Int>
  [[nodiscard]] __host__ __device__ Taps<Int> taps(Int output) const {
    const auto one = static_cast<Int>(unit);
    const Int centre = static_cast<Int>(step) * output + static_cast<Int>(start);
    const Int base = centre < 0 ? -1 : centre / one;
    Taps<Int> found{base, centre - base * one, base, base};
    if (filter == ResizeFilter::nearest) return found;
    const auto whole_steps = [&](Int distance) -> Int {
      return radius == unit ? (distance >= one) + (distance >= 2 * one) : distance / one;
    };
    found.last += whole_steps(found.rest + static_cast<Int>(reach()) - 1);
    if (filter != ResizeFilter::area) found.first -= whole_steps(static_cast<Int>(reach()) - found.rest - 1);
    if (drops) found.first = greater<Int>(found.first, 0), found.last = lesser<Int>(found.last, inputs - 1);
    return found;
  }

  template <class Int>
  [[nodiscard]] __device__ int clamped(Int input) const {
    return static_cast<int>(lesser<Int>(greater<Int>(input, 0), inputs - 1));
  }

  /// A multiple of 2^-`fraction_bits`. No subtraction cancels, so a cubic's is within 7 roundings; the
  /// others' are exact.
  template <class Int>
  [[nodiscard]] __device__ double weight(const Taps<Int>& of, Int input) const {
    const auto offset = static_cast<double>((input - of.base) * static_cast<Int>(unit) - of.rest);
    const double d = fabs(offset);
    const auto r = static_cast<double>(radius);
    if (filter == ResizeFilter::linear) return r - d;
    if (filter == ResizeFilter::cubic)
      return d < r ? (r - d) * ((r - d) * (r + 2 * d) - a * d * d) : a * (d - r) * (2 * r - d) * (2 * r - d);
    return filter == ResizeFilter::area ? fmin(offset + static_cast<double>(unit), r) - fmax(offset, 0.0) : 1;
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

  /// Whether every output's weights have the same total.
  [[nodiscard]] bool has_one_total() const {
    return filter == ResizeFilter::area || (radius == unit && !drops);
  }

  /// At least an output's total, in units of 2^-`fraction_bits`; with `has_one_total`, just that.
  [[nodiscard]] double largest_total() const {
    if (filter == ResizeFilter::nearest) return 1;
    const auto r = static_cast<double>(radius);
    const double peak = std::ldexp(filter == ResizeFilter::cubic ? r * r * r : r, fraction_bits);
    return has_one_total()
               ? peak
               : peak * (r / static_cast<double>(unit) + 1) * (filter == ResizeFilter::cubic ? 1.25 : 1);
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

  ResizeFilter filter;
  bool drops;
  float a;
  int fraction_bits = 0;  ///< Those of `a`.
  int inputs, outputs;
  int64_t step, start, unit, radius;
};

}  // namespace pixelproof
