#pragma once

#include "bench/stopwatch.hpp"
#include "io/json.hpp"

namespace pixelproof {

/// How `auto` did on one drawn workload, from its contest's rows. docs/files.md lists the fields.
Json sweep_entry(const Json& rows, const GpuDescription& gpu);

/// The `sweep` of a results file: the entries, with the worst against its need first, and the quartiles of
/// their shares.
Json sweep_summary(std::vector<Json> entries);

}  // namespace pixelproof
