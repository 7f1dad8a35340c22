// A diagnosis in words, and as the keys of a finding.
#pragma once

#include "cli/shared.hpp"
#include "proptests/diagnose/diagnosis.hpp"

namespace pixelproof::cli {

std::string cause_text(const Diagnosis& diagnosis);
Json diagnosis_record(const Diagnosis& diagnosis);
/// Those keys of a finding, each on its own lines.
std::string diagnosis_lines(const Json& finding);

}  // namespace pixelproof::cli
