#include "variants/blur/running_strip.cuh"

namespace pixelproof::running_sum_blur {
namespace {

template <class T>
class IntegerArithmetic {
 public:
  using Sample = T;
  /// Prefix sums may wrap; a window's sum cannot, since 65,535 x 255^2 < 2^32.
  using Sum = std::conditional_t<sizeof(T) == 4, uint64_t, unsigned>;

  __device__ explicit IntegerArithmetic(const Strip& strip) : strip_(strip), divide_(strip.plane.area()) {}

  __device__ Sum enter(T sample) { return static_cast<Sum>(sample); }
  __device__ void share() {}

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

void run(const BlurProblem& problem, Context& context) {
  with_integer_type(problem.in.type, [&]<class T>(T) { run_strips<IntegerArithmetic<T>>(problem, context); });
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
