#include <pixelproof/binning.hpp>

#include "variants/common/exact_sum.cuh"
#include "variants/common/tiling.cuh"

namespace pixelproof::naive_binning {
namespace {

template <class T>
__global__ void bin_naive(BinningProblem problem, Tiling tiling) {
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_element(out.row_samples(), out.height, [&](int64_t sample, int64_t y) {
    const int64_t left = sample / in.channels * problem.factor;
    const int64_t top = y * problem.factor;
    const auto width = static_cast<int>(lesser<int64_t>(problem.factor, in.width - left));
    const auto height = static_cast<int>(lesser<int64_t>(problem.factor, in.height - top));
    ExactSum sum;
    for (int j = 0; j < height; ++j) {
      for (int i = 0; i < width; ++i)
        sum.add(in.row<T>(top + j)[(left + i) * in.channels + sample % in.channels]);
    }
    out.row<T>(y)[sample] = narrow<T>(sum.quotient(width * height), problem.rounding);
  });
}

void run(const BinningProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  with_type(problem.in.type,
            [&]<class T>(T) { launch(context, tiling.thread_per_element(), bin_naive<T>, problem, tiling); });
}

const Registration naive(Variant<BinningProblem>{
    .info = {.name = "naive",
             .idea = "Each thread adds up one block, in wide fixed point.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::naive_binning
