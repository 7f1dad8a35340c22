// Which bin a sample falls in, and a kernel with a thread for each sample.
#pragma once

#include <pixelproof/histogram.hpp>

#include "variants/common/groups.cuh"
#include "variants/common/rounding.cuh"

namespace pixelproof {

class Binning {
 public:
  __host__ __device__ explicit Binning(const HistogramProblem& problem)
      : low_(problem.low), high_(problem.high), scale_(problem.bins / (high_ - low_)), bins_(problem.bins) {}

  /// -1 for a sample that is not counted. Four roundings move a place below 2^16 by less than 2^-34.
  __device__ int operator()(double sample) const {
    const bool is_counted = sample >= low_ && sample <= high_;  // Not so for a NaN.
    if (!is_counted) return -1;
    constexpr double to_whole = 0x1.8p52;
    const double place = (sample - low_) * scale_;
    const double edge = (place + to_whole) - to_whole;
    const bool is_before = fabs(place - edge) > 0x1p-30 ? place < edge : is_below(sample, edge);
    return lesser(__double2loint(place + to_whole) - (is_before ? 1 : 0), bins_ - 1);
  }

 private:
  /// The three products are exact. Their sum is that of three parts that share no bit, so the first that is
  /// not 0 has its sign.
  [[nodiscard]] __device__ bool is_below(double sample, double edge) const {
    const double a = sample * bins_;
    const double b = low_ * (edge - bins_);
    const double c = -high_ * edge;
    const double two = a + b;
    const double lost = lost_in_sum(a, b, two);
    const double small = c + lost;
    const double sum = small + two;
    if (sum != 0) return sum < 0;
    return lost_in_sum(c, lost, small) < 0;
  }

  double low_, high_, scale_;
  int bins_;
};

__device__ inline void add_count(const HistogramProblem& problem, int image, int channel, int bin,
                                 unsigned count) {
  atomicAdd(reinterpret_cast<unsigned long long*>(problem.counts_of(image, channel) + bin), count);
}

/// Calls `Body::at(problem, image, channel, sample)` for each sample.
template <class Body>
__global__ void for_each_counted(HistogramProblem problem, Tiling tiling) {
  const Plane in = problem.in.plane(tiling.plane());
  tiling.for_each_element(in.row_samples(), in.height, [&](int64_t x, int64_t y) {
    double sample = 0;
    on_type(problem.in.type, [&]<class T>(T) { sample = in.row<T>(y)[x]; });
    Body::at(problem, in.image, in.first_channel + static_cast<int>(x % in.channels), sample);
  });
}

template <class Body>
void count_each(const HistogramProblem& problem, Context& context) {
  context.fill(problem.counts, 0, problem.count_bytes());
  const Tiling tiling = sample_tiles(problem.in);
  launch(context, tiling.thread_per_element(), for_each_counted<Body>, problem, tiling);
}

}  // namespace pixelproof
