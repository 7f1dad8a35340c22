// A problem whose weights travel among a kernel's arguments, when they fit. That saves an upload.
#pragma once

#include <algorithm>

#include "variants/filter/weighted.cuh"

namespace pixelproof {

class CarriedProblem {
 public:
  CarriedProblem(const FilterProblem& given, Context& context) : problem(given) {
    is_carried_ = !given.window.varies && given.count_of(given.on_host->window) <= most_values;
    if (is_carried_) {
      std::copy_n(given.on_host->values, given.count_of(given.on_host->window), values_);
    } else {
      problem = with_device_weights(given, context);
    }
  }

  /// The kernel's argument must be a `__grid_constant__`.
  [[nodiscard]] __device__ WeightedPlane plane(const Tiling& tiling) const {
    return {problem, tiling, is_carried_ ? values_ : nullptr};
  }

  FilterProblem problem;

 private:
  static constexpr int most_values = 256;

  bool is_carried_;
  float values_[most_values]{};
};

}  // namespace pixelproof
