// Every term is positive, so doubles give each result to a few ULP. That settles its rounding, unless it lies
// next to the midpoint of two floats; then one exact comparison with that midpoint does.
#include "variants/common/exact_sum.cuh"
#include "variants/composite/layers.cuh"

namespace pixelproof::checked_double_composite {
namespace {

/// top factor x top + bottom factor x bottom, for two exact doubles.
template <class T>
struct Weighted {
  Factors factors;
  double top_alpha, bottom_alpha;

  [[nodiscard]] __device__ double estimate(double top, double bottom) const {
    return factors.top.at(bottom_alpha, 1.0) * top + factors.bottom.at(top_alpha, 1.0) * bottom;
  }

  __device__ void add_to(ExactSum& sum, double top, double bottom) const {
    sum.add(factors.top.constant * top);
    sum.add_product(factors.top.slope * bottom_alpha, top);
    sum.add(factors.bottom.constant * bottom);
    sum.add_product(factors.bottom.slope * top_alpha, bottom);
  }

  /// The result over 1, or over the weighted alphas; capped at 1.
  [[nodiscard]] __device__ T rounded(double top, double bottom, bool over_alpha) const {
    const double coverage = over_alpha ? estimate(top_alpha, bottom_alpha) : 1;
    if (coverage == 0) return T{};
    const double value = estimate(top, bottom) / coverage;
    const auto low = static_cast<T>(fmin(value * (1 - 0x1p-48), 1.0));
    const auto high = static_cast<T>(fmin(value * (1 + 0x1p-48), 1.0));
    if (same_bits(low, high)) return low;
    const double midpoint = (static_cast<double>(low) + high) / 2;
    ExactSum excess;
    add_to(excess, top, bottom);
    over_alpha ? add_to(excess, -midpoint * top_alpha, -midpoint * bottom_alpha) : excess.add(-midpoint);
    const double sign = excess.quotient(1);
    return sign == 0 ? static_cast<T>(midpoint) : (sign < 0 ? low : high);
  }
};

template <class T>
struct CheckedDouble {
  CompositeParameters parameters;

  __device__ static double unit(float sample) { return sample > 0 ? fminf(sample, 1) : 0; }

  /// A blend is `over`, with the mask as the top's alpha and an opaque bottom.
  __device__ static T blend(float top, float bottom, float mask) {
    return Weighted<T>{Factors(CompositeMode::over), unit(mask), 1}.rounded(unit(top) * unit(mask),
                                                                            unit(bottom), false);
  }

  [[nodiscard]] __device__ T alpha(float top, float bottom) const {
    return Weighted<T>{Factors(parameters.mode), unit(top), unit(bottom)}.rounded(unit(top), unit(bottom),
                                                                                  false);
  }

  [[nodiscard]] __device__ T colour(Layers<T> layers) const {
    const double top_alpha = unit(layers.top_alpha);
    const double bottom_alpha = unit(layers.bottom_alpha);
    const bool straight = parameters.alpha_in == Alpha::straight;
    // Only `plus` can pass 1. The larger alpha is then at least a half, so the subtraction is exact.
    const bool capped = parameters.mode == CompositeMode::plus &&
                        fmin(top_alpha, bottom_alpha) > 1 - fmax(top_alpha, bottom_alpha);
    return Weighted<T>{Factors(parameters.mode), top_alpha, bottom_alpha}.rounded(
        unit(layers.top) * (straight ? top_alpha : 1), unit(layers.bottom) * (straight ? bottom_alpha : 1),
        parameters.alpha_out == Alpha::straight && !capped);
  }
};

const Registration checked_double(Variant<CompositeProblem>{
    .info = {.name = "checked-double",
             .idea = "Doubles with an error bound, and an exact comparison where that leaves doubt.",
             .inputs = "f32 and f16",
             .takes_f16 = true},
    .accepts = [](const CompositeProblem& problem) { return is_floating(problem.out.type); },
    .run = run_per_pixel_among<FloatTypes, CheckedDouble>,
});

}  // namespace
}  // namespace pixelproof::checked_double_composite
