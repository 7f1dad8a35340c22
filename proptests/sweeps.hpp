#pragma once

#include <map>
#include <string>

#include <pixelproof/runtime.hpp>

#include "ops/sweep.hpp"

namespace pixelproof {

/// Runs an operator's sweeps over one input in `stride`. By name.
std::map<std::string, SweepTally> sweep(const std::string& op, Backend backend, std::uint64_t stride);

}  // namespace pixelproof
