// What the flawed Gaussians share.
#pragma once

#include <pixelproof/gaussian.hpp>

#include "variants/common/flawed.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof {

/// `Body::weight(w)` is what becomes of a weight, and `Body::column(sum, rounding)` of a column's sum.
template <class Body>
struct PlainGaussian {
  __device__ static void at(const FilterProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    const WeightedPlane plane(problem, tiling, nullptr);
    double column = 0;
    ExactSum sum;
    plane.for_each_tap<uint8_t>(problem.border, sample, y, [&](uint8_t value, int i, int j) {
      column += Body::weight(plane.weight_y(j)) * value;
      if (j + 1 == plane.window.height)
        sum.add_product(Body::weight(plane.weight_x(i)),
                        Body::column(std::exchange(column, 0), problem.rounding));
    });
    FilterEnd(problem).store_exact(sum, plane.out, sample, y);
  }

  static Variant<GaussianProblem> variant(std::string name, std::string idea) {
    return {.info = flaw(std::move(name), std::move(idea), "u8"),
            .accepts = [](const GaussianProblem& problem) { return problem.in.type == Type::u8; },
            .run =
                [](const GaussianProblem& problem, Context& context) {
                  run_per_sample<PlainGaussian>(with_device_weights(problem, context), context);
                }};
  }
};

}  // namespace pixelproof
