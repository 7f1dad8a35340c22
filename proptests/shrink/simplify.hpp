#pragma once

#include <functional>
#include <vector>

#include "ops/case.hpp"

namespace pixelproof {

using Simplification = std::function<void(Case&)>;

/// Ways to make a case of any operator strictly simpler, the boldest first. Some give an invalid case.
std::vector<Simplification> simplifications(const Case& test);

}  // namespace pixelproof
