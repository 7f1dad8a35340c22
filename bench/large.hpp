// `verify --large`: sizes at which an index or a grid dimension overflows.
#pragma once

#include "proptests/operator.hpp"

namespace pixelproof {

struct LargeVerdict {
  std::string name;
  std::string failure;  ///< Empty when it holds.
};

/// Tiles a piece of one of the operator's workloads, and holds `auto` to the plainest variant everywhere,
/// and to the reference at edges, seams and random places.
std::vector<LargeVerdict> verify_large(const Operator& op, Backend backend);

}  // namespace pixelproof
