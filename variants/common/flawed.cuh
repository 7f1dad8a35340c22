// What the flawed variants share, so that each file holds its mistake and little else.
#pragma once

#include "variants/common/tiling.cuh"

namespace pixelproof {

inline VariantInfo flaw(std::string name, std::string idea, std::string inputs,
                        std::string caught_by = "wrong-value") {
  return {.name = std::move(name),
          .idea = std::move(idea),
          .inputs = std::move(inputs),
          .role = Role::flawed,
          .caught_by = std::move(caught_by)};
}

/// Calls `Body::at(problem, tiling, sample, y)` for each sample of the output.
template <class Body, class Problem>
__global__ void for_each_sample(Problem problem, Tiling tiling) {
  const Plane out = problem.out.plane(tiling.plane());
  tiling.for_each_element(out.row_samples(), out.height,
                          [&](int64_t sample, int64_t y) { Body::at(problem, tiling, sample, y); });
}

template <class Body, class Problem>
void run_per_sample(const Problem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  launch(context, tiling.thread_per_element(), for_each_sample<Body, Problem>, problem, tiling);
}

}  // namespace pixelproof
