// The workloads of `bench --suite sweep`.
#pragma once

#include "bench/workload.hpp"
#include "ops/operator.hpp"

namespace pixelproof {

/// The operators that have a draw take turns. An operator's nth workload depends on the seed and n alone.
/// `side_divisor` shrinks them all, for the simulator.
std::vector<Workload> sweep_workloads(const std::vector<const Operator*>& ops, std::uint64_t seed, int count,
                                      int side_divisor = 1);

}  // namespace pixelproof
