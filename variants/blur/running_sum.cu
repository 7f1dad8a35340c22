#include "variants/blur/running_strip.cuh"

namespace pixelproof::running_sum_blur {
namespace {

template <class T>
class IntegerArithmetic : public ExactArithmetic {
 public:
  using Sample = T;
  /// Prefix sums may wrap; a window's sum cannot, since 65,535 x 255^2 < 2^32.
  using Sum = std::conditional_t<sizeof(T) == 4, uint64_t, unsigned>;

  __device__ explicit IntegerArithmetic(const Strip& strip)
      : strip_(strip), divide_(strip.plane.area(), strip.problem.rounding) {}

  __device__ static Sum enter(T sample) { return static_cast<Sum>(sample); }
  __device__ static Sum leave(T sample) { return enter(sample); }

  __device__ void store(const Sum (&sums)[rows_per_step<Sum>], T* to, int /*y*/, int rows) const {
    using WindowSum = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Sum>, Sum>;
    int means[rows_per_step<Sum>];
    divide_([&](int row) { return static_cast<double>(static_cast<WindowSum>(sums[row])); }, means);
    store_rows(to, strip_.plane.out.pitch, means, rows);
  }

 private:
  const Strip& strip_;
  IntegerDivider divide_;
};

template <class T>
__global__ void PIXELPROOF_BOUNDS(widest_strip, 1) blur_running(BlurProblem problem, StripTiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  tiling.for_each_strip(plane.out, [&](Tile tile, int outputs) {
    walk_strip<IntegerArithmetic<T>>({problem, plane, tiling.height(), tiling.stride}, tile, outputs);
  });
}

void run(const BlurProblem& problem, Context& context) {
  with_integer_type(problem.in.type, [&]<class T>(T) {
    const StripLaunch plan =
        plan_strips<typename IntegerArithmetic<T>::Sum>(problem, context, blur_running<T>);
    launch(context, plan.shape, blur_running<T>, problem, plan.tiling);
  });
}

const Registration running_sum(Variant<BlurProblem>{
    .info =
        {.name = "running-sum",
         .idea =
             "Running column sums and prefix sums along the row, so the cost does not grow with the window.",
         .inputs = "integer types"},
    .accepts = has_integer_samples,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::running_sum_blur
