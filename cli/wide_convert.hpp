// `convert` of samples that no operator's type holds, such as most of float64.
#pragma once

#include "cli/shared.hpp"
#include "harness/compare/compare.hpp"

namespace pixelproof::cli {

/// The reference's answers, for the values that the files hold. The flags must have been validated.
std::vector<Answer> right_answers(const LoadedCase& loaded);

/// The first sample that is not the right one, in terms of the wide input that it came from.
std::optional<Mismatch> judge_wide(const LoadedCase& loaded, const std::vector<Answer>& right,
                                   const std::vector<Answer>& got);

}  // namespace pixelproof::cli
