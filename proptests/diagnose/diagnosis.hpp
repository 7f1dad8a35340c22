// Why a wrong answer is wrong.
#pragma once

#include <string>
#include <vector>

#include "ops/operator.hpp"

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

inline Diagnosis wrong_stats() { return {{{{"wrong-stats", "the stats are wrong"}}}}; }

Diagnosis diagnose_item(const Operator& op, const Job& job, const Answer& right, const Answer& got);

/// Of the first item whose answer differs. Nothing, when there are no answers.
Diagnosis diagnose_case(const Case& test, const std::vector<Answer>& got, std::vector<Answer> right = {});

}  // namespace pixelproof
