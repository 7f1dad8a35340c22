// Observations as people read them: with their source lines and their usual cure, unless they are meant.
#pragma once

#include "harness/observations.hpp"
#include "io/json.hpp"

namespace pixelproof {

/// Empty when the file has gone.
std::string source_at(const sim::Place& place);

/// Each line of the file that is not blank or a comment, such as "race labels.cu:52".
std::vector<std::string> read_marks(const std::string& path);
/// By one of `marks`, or by a comment on one of its lines.
bool is_marked_as_meant(const Observation& observation, const std::vector<std::string>& marks);

/// `replay` is the command that shows it again, if there is one.
Json with_advice(const Observation& observation, const std::vector<std::string>& replay = {});
/// Only where runs were compared does it say that a race changed nothing.
std::string advice_text(const Json& finding, bool runs_were_compared);

}  // namespace pixelproof
