// Stands in for CUDA's header when the host compiler builds a .cu file for the simulator.
#pragma once

#define PIXELPROOF_SIMULATOR 1  // NOLINT(modernize-macro-to-enum): it is for #if.

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// Thread-local storage gathers a module's shared variables in one segment, which the scheduler swaps by
// block.
#define __shared__ thread_local
// NOLINTEND(bugprone-reserved-identifier)

#include <simulator/arithmetic.hpp>
#include <simulator/atomics.hpp>
#include <simulator/engine.hpp>
#include <simulator/host_api.hpp>
#include <simulator/vector_types.hpp>
#include <simulator/warp.hpp>

#define threadIdx (::pixelproof::sim::thread_index())
#define blockIdx (::pixelproof::sim::block_index())
#define blockDim (::pixelproof::sim::block_size())
#define gridDim (::pixelproof::sim::grid_size())
