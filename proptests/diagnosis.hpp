// Why a wrong answer is wrong.
#pragma once

#include <string>
#include <vector>

namespace pixelproof {

struct Cause {
  std::string name;    ///< Stable; docs/hunting-a-bug.md lists them.
  std::string detail;  ///< In words.
};

struct Diagnosis {
  /// Each is a set of causes that together reproduce the output exactly, and no smaller set does.
  std::vector<std::vector<Cause>> fits;
  /// Where the errors lie, for when nothing fits.
  std::vector<std::string> structure;
};

}  // namespace pixelproof
