// Loses, to the speed of `naive`, in the rest of a tile below a NaN or an infinity, and where windows sum to
// zero in a tile whose values span many binades.
#include "variants/blur/running_strip.cuh"

namespace pixelproof::running_double_blur {
namespace {

/// The bits of the largest magnitude so far, and of the smallest that is not zero, less one.
struct Extremes {
  unsigned largest, smallest;
};

__device__ Extremes& tile_extremes() {
  __shared__ Extremes extremes;
  return extremes;
}

template <class T>
class DoubleArithmetic {
 public:
  using Sample = T;
  using Sum = double;

  __device__ explicit DoubleArithmetic(const Strip& strip) : strip_(strip), divide_(strip.plane.area()) {
    if (thread_rank() == 0) tile_extremes() = own_;
  }

  __device__ double enter(float sample) {
    const unsigned magnitude = __float_as_uint(sample) & 0x7fffffff;
    own_ = {greater(own_.largest, magnitude), lesser(own_.smallest, magnitude - 1)};
    return sample;
  }

  __device__ void share() const {
    const Extremes warp{__reduce_max_sync(all_lanes, own_.largest),
                        __reduce_min_sync(all_lanes, own_.smallest)};
    if (lane_rank() != 0) return;
    atomicMax(&tile_extremes().largest, warp.largest);
    atomicMin(&tile_extremes().smallest, warp.smallest);
  }

  __device__ void store(const double (&sums)[rows_per_step], int64_t sample, int64_t y, int rows) const {
    const Extremes extremes = tile_extremes();
    const Plane& out = strip_.plane.out;
    const bool exact = sums_are_exact(extremes);
    if (exact && rows == rows_per_step) {
      auto* address = reinterpret_cast<std::byte*>(out.row<T>(y) + sample);
#pragma unroll
      for (int row = 0; row < rows_per_step; ++row, address += out.pitch)
        *reinterpret_cast<T*>(address) = static_cast<T>(divide_(sums[row]));
      return;
    }
    const double error = exact ? 0 : error_bound(extremes);
    unsigned unsure = 0;
#pragma unroll
    for (int row = 0; row < rows_per_step; ++row) {
      const double mean = divide_(sums[row]);
      const auto low = static_cast<T>(mean - error);
      if (row >= rows) break;
      out.row<T>(y + row)[sample] = low;
      if (!isfinite(error) || !same_bits(low, static_cast<T>(mean + error))) unsure |= 1U << row;
    }
    for (; unsure != 0; unsure &= unsure - 1) {
      const int64_t row = y + __ffs(static_cast<int>(unsure)) - 1;
      out.row<T>(row)[sample] = redone(sample, row);
    }
  }

 private:
  /// The doubt may come from far-away samples of the tile, and the window's own sum then still be exact.
  [[nodiscard]] __device__ T redone(int64_t sample, int64_t y) const {
    CheckedSum checked;
    strip_.plane.template for_each_tap<T>(
        strip_.problem.border, sample, y,
        [&](float value, int /*i*/, int /*j*/) { checked.add_product<false>(value, 1); });
    if (checked.error == 0) return static_cast<T>(divide_.to_odd(checked.sum));
    return window_mean<T>(strip_.problem, strip_.plane, sample, y);
  }

  /// Every sum is a multiple of the smallest sample's ULP. Within 51 bits of it, no addition rounds, and a
  /// mean that is no tie misses one by more than the division's error.
  [[nodiscard]] __device__ bool sums_are_exact(Extremes extremes) const {
    const int highest = static_cast<int>(extremes.largest >> 23);
    const int term_bits = 32 - __clz(strip_.shape.columns * strip_.plane.window.height - 1);
    return highest < 255 &&
           highest - static_cast<int>(extremes.smallest >> 23) + std::numeric_limits<T>::digits + term_bits <=
               51;
  }

  /// Twice the first-order bound on a mean: each addition errs by 2^-53 of a partial sum of the largest
  /// samples.
  [[nodiscard]] __device__ double error_bound(Extremes extremes) const {
    const Window window = strip_.plane.window;
    const int down_the_column = 2 * (strip_.height + window.height);
    const int along_the_row =
        (4 * strip_.shape.pixels_per_lane + 14) * (strip_.shape.columns / window.width + 1);
    return 0x1p-52 * (down_the_column + along_the_row + 4) * __uint_as_float(extremes.largest);
  }

  const Strip& strip_;
  DoubleDivider divide_;
  Extremes own_{0, 0xffffffff};
};

void run(const BlurProblem& problem, Context& context) {
  with_type_among(FloatTypes{}, problem.in.type,
                  [&]<class T>(T) { run_strips<DoubleArithmetic<T>>(problem, context); });
}

const Registration running_double(Variant<BlurProblem>{
    .info = {.name = "running-double",
             .idea = "Running sums in double, with an error bound; a pixel that it leaves in doubt is redone "
                     "exactly.",
             .inputs = "f32 and f16",
             .takes_f16 = true},
    .accepts = [](const BlurProblem& problem) { return is_floating(problem.in.type); },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::running_double_blur
