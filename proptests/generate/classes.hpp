// The hard classes that a case falls in, read from the case itself so that they hold whatever an aim changed.
#pragma once

#include <set>
#include <string>

#include "ops/case.hpp"

namespace pixelproof {

/// By its sizes, placement and parameters. The case must be valid.
std::set<std::string> classes_of(const Case& test);

/// Whether an image is so large both ways that tiles meet at corners inside it.
bool spans_tiles(const Case& test);

/// The most inputs that one output depends on. The case must be valid.
std::int64_t largest_window_area(const Case& test);

}  // namespace pixelproof
