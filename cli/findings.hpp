// One finding: saved, as JSON, and in words.
#pragma once

#include "cli/diagnosis_text.hpp"
#include "cli/shared.hpp"
#include "proptests/judge/examine.hpp"

namespace pixelproof::cli {

/// Also saves the case, when there is a folder.
Json record_finding(const Finding& finding, const std::optional<std::filesystem::path>& folder);

std::string finding_text(const Json& finding);
void print_observations(const std::string& subject, const std::vector<Observation>& observations);
void print_finding(const std::string& subject, const Json& finding);

}  // namespace pixelproof::cli
