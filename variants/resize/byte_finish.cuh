// From a sum in `f32` to a byte.
//
// With weights that are short binary fractions, nothing rounds. With a small total, results lie so far apart
// that snapping to a coarse grid makes a tie exact and moves nothing else across one. Otherwise a result that
// is within the error of a boundary is in doubt.
#pragma once

#include "variants/common/checked_bytes.cuh"
#include "variants/resize/resizing.cuh"

namespace pixelproof {

class ByteFinish {
 public:
  /// A sum has been through at most this many roundings, its weights' too.
  ByteFinish(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, int64_t roundings) {
    double total = 0;
    double reach = 0;
    bool is_binary = true;
    for (const ImagePlan& plan : plans) {
      const double both = plan.x.largest_total() * plan.y.largest_total();
      total = std::max(total, both), reach = std::max(reach, 255 * plan.x.overshoot() * plan.y.overshoot());
      is_binary = is_binary && plan.has_binary_weights();
    }
    if (is_binary && total * (reach + 1) < 0x1p24 && problem.rounding == Rounding::nearest_even) return;
    if (is_binary && total * (reach + 2) < 0x1p23) {
      // Half a step moves a result off its boundary, and across none.
      snap_ = static_cast<float>(offset_to_round(problem.rounding) + 0.5 / std::max(total, 2.0)) * sum_unit;
      return;
    }
    const double error = 1.01 * static_cast<double>(roundings + 1) * 0x1p-24 * (reach + 1);
    const double grid = std::ldexp(4, std::ilogb(error));
    if (4 * total * grid > 1) {
      snap_ = static_cast<float>(offset_to_round(problem.rounding)) * sum_unit;
      doubtful_distance_ = doubtful_distance(error);
      return;
    }
    const double base = 1.5 * 0x1p23 * grid;
    const double offset =
        problem.rounding == Rounding::nearest_even ? 0 : offset_to_round(problem.rounding) + grid;
    snap_ = static_cast<float>(base + offset) * sum_unit;
    unsnap_ = static_cast<float>(-base * 0x1p-149);
  }

  /// The results are not yet clamped. Returns a bit for each that is in doubt.
  template <int count>
  __device__ unsigned round(float (&sums)[count], int (&results)[count]) const {
    if (snap_ != 0) {
#pragma unroll
      for (float& sum : sums) sum += snap_;
    }
    if (doubtful_distance_ == 0) {
#pragma unroll
      for (int i = 0; i < count; ++i) results[i] = __float_as_int(fmaf(sums[i], 1 / weight_lift, unsnap_));
      return 0;
    }
    if (round_sums(sums, results) < doubtful_distance_) return 0;
    unsigned doubts = 0;
#pragma unroll
    for (int i = 0; i < count; ++i)
      doubts |=
          fabsf(fmaf(__int_as_float(results[i]), -weight_lift, sums[i])) >= doubtful_distance_ ? 1U << i : 0;
    return doubts;
  }

  /// Likewise for sums that are still to be multiplied by `scale(i)`, and then hold `bias` too much. Says
  /// whether any is in doubt.
  template <int count, class Scale>
  __device__ bool round_scaled(float (&sums)[count], Scale scale, int bias, int (&results)[count]) const {
    const float less = -__int_as_float(bias);
    if (snap_ == 0 && doubtful_distance_ == 0) {
#pragma unroll
      for (int i = 0; i < count; ++i)
        results[i] = __float_as_int(fmaf(sums[i], scale(0) * (1 / weight_lift), less));
      return false;
    }
#pragma unroll
    for (int i = 0; i < count; ++i) sums[i] = fmaf(sums[i], scale(i), fmaf(less, weight_lift, snap_));
    if (doubtful_distance_ != 0) return round_sums(sums, results) >= doubtful_distance_;
#pragma unroll
    for (int i = 0; i < count; ++i) results[i] = __float_as_int(fmaf(sums[i], 1 / weight_lift, unsnap_));
    return false;
  }

 private:
  float snap_ = 0;               ///< Adding it rounds a sum to the grid, and gives the rounding's offset.
  float unsnap_ = 0;             ///< In the result's scale.
  float doubtful_distance_ = 0;  ///< 0 when nothing can be in doubt.
};

}  // namespace pixelproof
