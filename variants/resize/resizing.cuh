// What the resize kernels are given, and the way from a weighted sum to its sample.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime/intrinsics.cuh"
#include "variants/common/tiling.cuh"
#include "variants/resize/axis.cuh"
#include "variants/resize/long_sum.cuh"

namespace pixelproof {

struct ImagePlan {
  ImagePlan(const ResizeProblem& problem, int image)
      : picture(problem.picture(image)),
        x(problem, problem.in.host_image(image).width, picture.width),
        y(problem, problem.in.host_image(image).height, picture.height),
        weight_bits(bits_for(x) + bits_for(y)),
        column_bits(bits_for(y)) {}

  /// How far a sum in double, over its total in double, may be from the true mean of samples up to `largest`.
  /// Each weight, product and addition errs by 2^-53 of at most 4 times that, and so does the total.
  [[nodiscard]] __device__ double error_of_mean(double largest) const {
    return static_cast<double>(taps + 20) * 0x1p-49 * largest;
  }

  /// Likewise for whole numbers, where it may be 0. Exact sums of 0 down all the columns, as in black, add
  /// none.
  [[nodiscard]] __device__ double error_of_whole_mean(int digits, bool columns_are_zero) const {
    return digits + (columns_are_zero ? column_bits : weight_bits) <= 53
               ? 0
               : error_of_mean(uint64_t{1} << digits);
  }

  [[nodiscard]] __host__ __device__ bool has_exact_weights() const {
    return column_bits < 53 && weight_bits - column_bits < 53;
  }

  /// Every output's total is one power of two.
  [[nodiscard]] bool has_binary_weights() const {
    const double both = x.largest_total() * y.largest_total();
    return x.has_one_total() && y.has_one_total() && both == std::ldexp(1, std::ilogb(both));
  }

  [[nodiscard]] bool has_short_sides() const { return x.is_short() && y.is_short(); }

  ResizeProblem::Picture picture;
  Axis x, y;
  /// What a sum's weights add to the bits of its samples; and what a column's alone do.
  int weight_bits, column_bits;
  int64_t taps = x.most_taps() + y.most_taps();

 private:
  static int bits_for(const Axis& axis) {
    return lesser(static_cast<int>(std::ceil(std::log2(axis.largest_total() * axis.overshoot()))), 200);
  }
};

/// One for all images, unless a side is ragged.
inline std::vector<ImagePlan> plans_of(const ResizeProblem& problem) {
  const int count = problem.in.ragged != nullptr || problem.out.ragged != nullptr ? problem.in.images : 1;
  std::vector<ImagePlan> plans;
  plans.reserve(count);
  for (int image = 0; image < count; ++image) plans.emplace_back(problem, image);
  return plans;
}

template <class Plan>
Varying<Plan> for_kernels(const std::vector<Plan>& plans, Context& context) {
  return {plans.front(), plans.size() > 1, plans.size() > 1 ? context.upload<Plan>(plans) : nullptr};
}

/// An access that might be to shared memory would hold up those that are.
template <class T>
__device__ T* in_global(std::byte* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
  return reinterpret_cast<T*>(address);
}

/// An image's samples by position, in either layout and any type.
class SampleGrid {
 public:
  __device__ SampleGrid(const Batch& batch, int image, int left = 0, int top = 0) {
    const ImageRecord record = batch.image(image);
    const int bytes = size_of(batch.type);
    pixel_step_ = batch.plane_channels() * bytes;
    channel_step_ = batch.layout == Layout::planar ? record.plane_pitch : bytes;
    pitch_ = record.row_pitch;
    corner_ = record.data + top * pitch_ + int64_t{left} * pixel_step_;
  }

  [[nodiscard]] __device__ std::byte* at(int64_t x, int64_t y, int channel) const {
    return beside(corner_ + y * pitch_, x, channel);
  }

  /// From a pixel's first sample, along its row.
  [[nodiscard]] __device__ std::byte* beside(std::byte* pixel, int64_t x, int channel) const {
    return in_global<std::byte>(pixel + offset(x, channel));
  }

  [[nodiscard]] __device__ int64_t offset(int64_t x, int channel) const {
    return x * pixel_step_ + channel * channel_step_;
  }
  [[nodiscard]] __device__ int64_t pitch() const { return pitch_; }

 private:
  std::byte* corner_;
  int64_t pitch_, channel_step_;
  int pixel_step_;
};

/// A sum of weighted samples, and the total of its weights.
struct WeightedMean {
  double sum, total;
  double reciprocal;  ///< Of the total, within a few ULP.
  double error;       ///< Of sum / total.
};

/// As in `DoubleDivider`, one Newton step keeps a tie a tie.
__device__ inline double quotient_to_odd(double top, double bottom, double reciprocal) {
  const double estimate = top * reciprocal;
  const double near = fma(fma(-estimate, bottom, top), reciprocal, estimate);
  return rounded_to_odd(near, fma(-near, bottom, top));
}

/// The bits of a channel's sample in the letterbox.
unsigned padding_bits(const ResizeProblem& problem, int channel);

struct Resizing {
  Resizing(const ResizeProblem& given, const std::vector<ImagePlan>& all, Context& context)
      : problem(given), plans(for_kernels(all, context)) {
    for (int channel = 0; channel < 4; ++channel)
      means[channel] = problem.mean[channel], reciprocals[channel] = 1 / double{problem.std[channel]};
    const int bits = 8 * size_of(problem.out.type);
    for (int channel = 0; problem.fit && channel < problem.out.channels; ++channel)
      padding[channel] = padding_bits(problem, channel) * (~0U / (~0U >> (32 - bits)));
  }

  [[nodiscard]] __device__ const ImagePlan& plan(int image) const {
    return plans.varies ? plans.each[image] : plans.common;
  }

  /// With no pointer that may be to either memory, the compiler knows that a warp agrees on it.
  [[nodiscard]] __device__ ImagePlan plan_in_registers(int image) const {
    ImagePlan own = plans.common;
    if (plans.varies) own = load_global(plans.each + image);
    return own;
  }

  [[nodiscard]] __device__ SampleGrid picture(int image) const {
    const ResizeProblem::Picture own = plan_in_registers(image).picture;
    return {problem.out, image, own.left, own.top};
  }

  /// Stores the sample, and says whether it is the right one whatever the error was.
  __device__ bool store_if_sure(WeightedMean mean, int channel, std::byte* to) const {
    double top = mean.sum;
    double bottom = mean.total;
    double error = mean.error * mean.total;
    if (problem.normalises) {
      const double centre = means[channel];
      const double deviation = fabsf(problem.std[channel]);
      const double shift = centre * mean.total;
      top = mean.sum - shift;
      bottom = deviation * mean.total;
      error += fabs(fma(centre, mean.total, -shift)) + fabs(lost_in_sum(mean.sum, -shift, top));
      if (fma(deviation, mean.total, -bottom) != 0) error += fabs(top) * 0x1p-52;
      if (problem.std[channel] < 0) top = -top;
      mean.reciprocal *= fabs(reciprocals[channel]);
    }
    const double quotient = quotient_to_odd(top, bottom, mean.reciprocal);
    if (error == 0) return store(quotient, quotient, to) && isfinite(top);
    const double reach = 2 * error * mean.reciprocal + fabs(quotient) * 0x1p-50;
    return store(quotient - reach, quotient + reach, to) && isfinite(top);
  }

  /// Likewise for a finite sum, whose weights' total is `width` x `height`.
  __device__ bool store_if_sure(LongSum top, double width, double height, int channel, std::byte* to) const {
    const LongSum total{width * height, fma(width, height, -(width * height))};
    LongSum bottom = total;
    if (problem.normalises) {
      top.add_product(total, -means[channel]);
      bottom = {};
      bottom.add_product(total, problem.std[channel]);
    }
    const double reciprocal = __drcp_rn(bottom.rounded());
    const double quotient = fma(top.rounded(), reciprocal, 0.0);
    const double near = nearest_of_40_bits(quotient);
    top.add_product(bottom, -near);
    const double error = 2 * top.error * fabs(reciprocal);
    const double excess = top.rounded() * reciprocal;
    const bool knows_side = error <= fabs(excess) && error <= fabs(quotient) * 0x1p-45;
    const double reach = knows_side ? 0 : error + fabs(quotient) * 0x1p-50;
    const double middle = knows_side ? rounded_to_odd(near, excess) : quotient;
    return store(middle - reach, middle + reach, to);
  }

  /// Gives the sample of a finite mean with no error, sooner; but a tie leaves it unsure. It rounds under 8
  /// times.
  template <class T>
  __device__ bool is_clear(const WeightedMean& mean, int channel, T& sample) const {
    const double near =
        fma(fma(-means[channel], mean.total, mean.sum), mean.reciprocal * reciprocals[channel], 0.0);
    const auto sample_of = [&](double value) {
      if constexpr (is_float<T>) return static_cast<T>(value);
      return narrow<T>(value, problem.rounding);
    };
    sample = sample_of(fma(near, -0x1p-49, near));
    return same_bits(sample, sample_of(fma(near, 0x1p-49, near)));
  }

  /// It uses up both numbers.
  __device__ __attribute__((noinline)) void store_exactly(WideNumber& sum, WideNumber& total, int channel,
                                                          std::byte* to) const {
    sum.add_product(total, -problem.mean[channel]);
    total.multiply(problem.std[channel]);
    const double value = sum.over(total);
    store(value, value, to);
  }

  /// `sum` is that of a window's terms that are not finite.
  __device__ void store_non_finite(double sum, int channel, std::byte* to) const {
    store(sum * reciprocals[channel], sum * reciprocals[channel], to);
  }

  ResizeProblem problem;
  Varying<ImagePlan> plans;
  double means[4]{}, reciprocals[4]{};  ///< The latter are of each std.
  unsigned padding[4]{};                ///< Each channel's sample in the letterbox, repeated to fill a word.

 private:
  /// Stores `low`, and says whether `high` gives the same sample.
  __device__ bool store(double low, double high, std::byte* to) const {
    bool same = true;
    on_type(problem.out.type, [&]<class T>(T) {
      const T sample = narrow<T>(low, problem.rounding);
      *reinterpret_cast<T*>(to) = sample;
      if (low != high) same = same_bits(sample, narrow<T>(high, problem.rounding));
    });
    return same;
  }
};

/// Whether there is nothing to do but resample each plane.
inline bool keeps_samples(const ResizeProblem& problem) {
  return problem.in.type == problem.out.type && problem.in.layout == problem.out.layout &&
         !problem.normalises;
}

inline bool resamples_bytes(const ResizeProblem& problem) {
  return problem.in.type == Type::u8 && keeps_samples(problem);
}

}  // namespace pixelproof
