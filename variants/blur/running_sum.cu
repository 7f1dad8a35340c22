#include "variants/blur/running_strip.cuh"

namespace pixelproof::running_sum_blur {
namespace {

template <class T>
class IntegerArithmetic : public ExactArithmetic {
 public:
  using Sample = T;
  /// Prefix sums may wrap; a window's sum cannot, since 65,535 x 255^2 < 2^32.
  using Sum = std::conditional_t<sizeof(T) == 4, uint64_t, unsigned>;

  __device__ explicit IntegerArithmetic(const Strip& strip) : strip_(strip), divide_(strip.plane.area()) {}

  __device__ static Sum enter(T sample) { return static_cast<Sum>(sample); }
  __device__ static Sum leave(T sample) { return enter(sample); }

  __device__ void store(const Sum (&sums)[rows_per_step], int64_t sample, int64_t y, int rows) const {
    using WindowSum = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Sum>, Sum>;
#pragma unroll
    for (int row = 0; row < rows_per_step; ++row) {
      const double mean = divide_(static_cast<double>(static_cast<WindowSum>(sums[row])));
      const int rounded = rounded_mean(mean, strip_.problem.rounding);
      if (row < rows) strip_.plane.out.template row<T>(y + row)[sample] = static_cast<T>(rounded);
    }
  }

 private:
  const Strip& strip_;
  DoubleDivider divide_;
};

template <class T>
__global__ void __launch_bounds__(widest_strip)
    blur_running(BlurProblem problem, StripShape shape, Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    walk_strip<IntegerArithmetic<T>>({problem, plane, shape, tiling.height()}, tile,
                                     outputs_of(plane, tiling, tile));
  });
}

void run(const BlurProblem& problem, Context& context) {
  with_integer_type(problem.in.type, [&]<class T>(T) {
    const StripShape shape = strip_shape(problem);
    const std::size_t shared = lines_bytes(problem, sizeof(typename IntegerArithmetic<T>::Sum));
    const Tiling tiling = strip_tiles(problem, context, blur_running<T>, shared);
    launch(context, {tiling.blocks(), static_cast<unsigned>(shape.columns), shared}, blur_running<T>, problem,
           shape, tiling);
  });
}

const Registration running_sum(Variant<BlurProblem>{
    .info =
        {.name = "running-sum",
         .idea =
             "Running column sums and prefix sums along the row, so the cost does not grow with the window.",
         .inputs = "integer types"},
    .accepts =
        [](const BlurProblem& problem) {
          return has_integer_samples(problem) && strip_fits(problem, size_of(problem.in.type) == 4 ? 8 : 4);
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::running_sum_blur
