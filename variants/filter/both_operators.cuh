// A Gaussian is a separable filter, so one variant serves both operators.
#pragma once

#include <pixelproof/gaussian.hpp>

#include "variants/common/kernel.cuh"

namespace pixelproof {

template <bool (*accepts)(const FilterProblem&), void (*run)(const FilterProblem&, Context&)>
struct FilterAndGaussian {
  explicit FilterAndGaussian(VariantInfo info) {
    info.takes = {"separable"};
    const Registration of_filter(Variant<FilterProblem>{.info = info, .accepts = accepts, .run = run});
    const Registration of_gaussian(Variant<GaussianProblem>{
        .info = info,
        .accepts = [](const GaussianProblem& problem) { return accepts(problem); },
        .run = [](const GaussianProblem& problem, Context& context) { run(problem, context); }});
  }
};

}  // namespace pixelproof
