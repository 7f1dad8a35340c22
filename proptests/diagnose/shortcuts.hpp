// The many formulas for x / 255 that are nearly right.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pixelproof {

struct Shortcut {
  std::string words;
  std::function<double(double)> quotient;
};

/// For a divisor that is one less than a power of two.
std::vector<Shortcut> shortcuts_for(double divisor);

}  // namespace pixelproof
