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

/// The flags whose exact output lies nearest to a wrong one, and the error that they leave.
struct Closest {
  Flags flags;  ///< Only those that were searched, and that differ from their defaults.
  std::vector<Cause> causes;
  Names libraries;  ///< Those whose definition gives the same on the sampled pixels.
  std::int64_t wrong, samples;
  double largest_error, mean_error;
  double share_mended;  ///< Of the samples that were wrong for the flags asked.
  bool is_near;         ///< What is left is no more than inexact arithmetic leaves.
};

struct Diagnosis {
  /// Each is a set of causes that together reproduce the output exactly, and no smaller set does.
  std::vector<std::vector<Cause>> fits;
  /// Where the errors lie, for when nothing fits.
  std::vector<std::string> structure;
  std::optional<Closest> closest;
};

inline Diagnosis wrong_stats() { return {{{{"wrong-stats", "the stats are wrong"}}}}; }

Diagnosis diagnose_item(const Operator& op, const Job& job, const Answer& right, const Answer& got);

/// Of the first item whose answer differs. Nothing, when there are no answers.
Diagnosis diagnose_case(const Case& test, const std::vector<Answer>& got, std::vector<Answer> right = {});

}  // namespace pixelproof
