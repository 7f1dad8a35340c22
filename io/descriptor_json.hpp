#pragma once

#include "io/json.hpp"
#include "ops/operator.hpp"

namespace pixelproof {

/// What Python's functions and the manual's tables are made from. docs/files.md lists the keys.
Json json_of(const Operator& op);

}  // namespace pixelproof
