// `verify --large`: sizes at which an index or a grid dimension overflows.
#pragma once

#include "harness/compare/compare.hpp"

namespace pixelproof {

struct LargeVerdict {
  std::string name;
  std::string failure;  ///< Empty when it holds.
};

/// The operator's workload from the smallest suite.
Case usual_case(const Operator& op);

/// Images of any size, tiled from a piece of the source's first.
Case tiled_case(const Case& source, std::int64_t width, std::int64_t height, std::int64_t images);

/// On a tiled case of each size, holds every sample of `auto` to the reference.
std::vector<LargeVerdict> verify_large(const Operator& op, Backend backend);

}  // namespace pixelproof
