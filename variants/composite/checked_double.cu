// Every term is positive, so doubles give each result to a few ULP. That settles its rounding, unless it lies
// next to the midpoint of two floats; then one exact comparison with that midpoint does.
#include "variants/common/exact_sum.cuh"
#include "variants/composite/four_samples.cuh"

namespace pixelproof::checked_double_composite {
namespace {

__device__ float unit(float sample) { return __saturatef(sample); }

/// `Factor`, with no conversion left to do.
struct Line {
  explicit Line(Factor factor) : constant(factor.constant), slope(factor.slope) {}

  double constant, slope;
};

/// A result is (top factor x top + bottom factor x bottom) / coverage. Every member is exact.
struct Terms {
  /// Within three roundings. Adding 0 makes a zero positive.
  [[nodiscard]] __device__ double estimate(double2 layers) const {
    return fma(fma(top.slope, alphas.y, top.constant), layers.x,
               fma(fma(bottom.slope, alphas.x, bottom.constant), layers.y, 0.0));
  }

  /// With every rounding down, and with every rounding up.
  [[nodiscard]] __device__ double2 bounds(double2 layers) const {
    return {__fma_rd(__fma_rd(top.slope, alphas.y, top.constant), layers.x,
                     __dmul_rd(__fma_rd(bottom.slope, alphas.x, bottom.constant), layers.y)),
            __fma_ru(__fma_ru(top.slope, alphas.y, top.constant), layers.x,
                     __dmul_ru(__fma_ru(bottom.slope, alphas.x, bottom.constant), layers.y))};
  }

  /// Has the sign of the result less `midpoint`.
  [[nodiscard]] __device__ double excess(double2 layers, double midpoint) const {
    // Most doubts are ties, whose terms are so short that nothing rounds.
    const double2 sum = bounds(layers);
    const double2 coverage = over_alpha ? bounds(alphas) : double2{1, 1};
    const double least = __fma_rd(-midpoint, coverage.y, sum.x);
    const double most = __fma_ru(-midpoint, coverage.x, sum.y);
    if (least > 0 || most < 0 || least == most) return least;
    const double products[][2] = {{top.constant, layers.x},
                                  {top.slope * alphas.y, layers.x},
                                  {bottom.constant, layers.y},
                                  {bottom.slope * alphas.x, layers.y},
                                  {-midpoint, over_alpha ? top.constant * alphas.x : 1},
                                  {-midpoint, top.slope * alphas.y * alphas.x},
                                  {-midpoint, bottom.constant * alphas.y},
                                  {-midpoint, bottom.slope * alphas.x * alphas.y}};
    ExactSum exact;
#pragma unroll 1
    for (int i = 0; i < (over_alpha ? 8 : 5); ++i) exact.add_product(products[i][0], products[i][1]);
    return exact.quotient(1);
  }

  Line top, bottom;
  double2 alphas;
  bool over_alpha;  ///< Otherwise the coverage is 1.
};

template <class T>
class CheckedDouble {
 public:
  /// A blend is `over`, with the mask as the top's alpha and an opaque bottom.
  explicit CheckedDouble(const CompositeProblem& problem)
      : top_(Factors(problem.masked ? CompositeMode::over : problem.mode).top),
        bottom_(Factors(problem.masked ? CompositeMode::over : problem.mode).bottom),
        is_straight_(problem.masked || problem.alpha_in == Alpha::straight),
        divides_(!problem.masked && problem.alpha_out == Alpha::straight),
        adds_(problem.mode == CompositeMode::plus) {}

  [[nodiscard]] __device__ Four<T> combine(const Four<T>& top, const Four<T>& bottom) const {
    const float2 alphas{unit(top[3]), unit(bottom[3])};
    const Terms terms = terms_of(alphas, true);
    const double coverage = terms.estimate(terms.alphas);
    double scale = 1;
    if (terms.over_alpha) scale = coverage == 0 ? 0 : 1 / coverage;
    return rounded(
        [&](int c) {
          return c == 3 ? coverage : terms.estimate(layers_of(terms, top[c], bottom[c])) * scale;
        },
        [&](int c, T low) { return settled(low, top[c], bottom[c], alphas, c != 3); });
  }

  [[nodiscard]] __device__ Four<T> blend(const Four<T>& top, const Four<T>& bottom,
                                         const Four<T>& masks) const {
    return rounded(
        [&](int i) {
          const double mask = unit(masks[i]);
          return fma(mask, double{unit(top[i])}, fma(1 - mask, double{unit(bottom[i])}, 0.0));
        },
        [&](int i, T low) { return settled(low, top[i], bottom[i], {unit(masks[i]), 1}, true); });
  }

 private:
  [[nodiscard]] __device__ Terms terms_of(float2 alphas, bool is_colour) const {
    // Only `plus` can pass 1. The larger alpha is then at least a half, so the subtraction is exact.
    const bool capped = adds_ && fminf(alphas.x, alphas.y) > 1 - fmaxf(alphas.x, alphas.y);
    return {top_, bottom_, {alphas.x, alphas.y}, is_colour && divides_ && !capped};
  }

  [[nodiscard]] __device__ double2 layers_of(const Terms& terms, float top, float bottom) const {
    return {unit(top) * (is_straight_ ? terms.alphas.x : 1),
            unit(bottom) * (is_straight_ ? terms.alphas.y : 1)};
  }

  /// Capped at 1. Nine roundings move an estimate by less than 2^-49 of itself.
  template <class Estimate, class Settle>
  __device__ static Four<T> rounded(Estimate estimate, Settle settle) {
    constexpr unsigned one = sizeof(T) == 2 ? 0x3c00 : 0x3f800000;
    T lows[4];
    bool in_doubt[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const double value = estimate(i);
      const unsigned low = bits_of(static_cast<T>(value * (1 - 0x1p-48)));
      in_doubt[i] = low < lesser<unsigned>(bits_of(static_cast<T>(value * (1 + 0x1p-48))), one);
      lows[i] = from_bits<T>(lesser(low, one));
    }
    Four<T> results;
#pragma unroll
    for (int i = 0; i < 4; ++i) results.set(i, in_doubt[i] ? settle(i, lows[i]) : lows[i]);
    return results;
  }

  /// `low`, or the next float. It starts from the samples again, so that the common path keeps no doubles.
  [[nodiscard]] __device__ __attribute__((noinline)) T settled(T low, float top, float bottom, float2 alphas,
                                                               bool is_colour) const {
    const T high = from_bits<T>(bits_of(low) + 1);
    const Terms terms = terms_of(alphas, is_colour);
    const double excess = terms.excess(is_colour ? layers_of(terms, top, bottom) : terms.alphas,
                                       (static_cast<double>(low) + high) / 2);
    return excess < 0 || (excess == 0 && bits_of(low) % 2 == 0) ? low : high;
  }

  Line top_, bottom_;
  bool is_straight_, divides_, adds_;
};

const Registration checked_double(Variant<CompositeProblem>{
    .info = {.name = "checked-double",
             .idea = "Doubles with an error bound, and an exact comparison where that leaves doubt.",
             .inputs = "f32 and f16",
             .takes_f16 = true},
    .accepts = [](const CompositeProblem& problem) { return is_floating(problem.out.type); },
    .run = run_by_fours<FloatTypes, CheckedDouble>,
});

}  // namespace
}  // namespace pixelproof::checked_double_composite
