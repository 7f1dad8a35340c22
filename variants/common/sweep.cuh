#pragma once

#include "ops/sweep.hpp"
#include "variants/common/kernel.cuh"

namespace pixelproof {

/// `Space::agrees(index)` compares the two forms on one input.
template <class Space>
__global__ void sweep_space(SweepProblem problem) {
  const uint64_t step = problem.stride * gridDim.x * blockDim.x;
  unsigned long long checked = 0;
  for (uint64_t index = problem.stride * (blockIdx.x * blockDim.x + threadIdx.x); index < Space::size;
       index += step, ++checked) {
    if (Space::agrees(index)) continue;
    atomicAdd(&problem.tally->wrong, 1ULL);
    atomicMin(&problem.tally->first_wrong, static_cast<unsigned long long>(index));
  }
  atomicAdd(&problem.tally->checked, checked);
}

template <class Space>
Variant<SweepProblem> sweep(const char* name, const char* idea) {
  return {.info = {.name = name, .idea = idea}, .run = [](const SweepProblem& problem, Context& context) {
            launch(context, {static_cast<unsigned>(context.multiprocessors()) * 16, 256}, sweep_space<Space>,
                   problem);
          }};
}

}  // namespace pixelproof
