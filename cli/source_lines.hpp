// Results are drawn on other machines, so they carry the lines that their findings point at.
#pragma once

#include "io/json.hpp"
#include "ops/names.hpp"

namespace pixelproof::cli {

/// Each line's `file`, `line` and `source`. A message gives a file's name without its folder, so only the
/// lines that it names in `kernel_files` are found.
Json source_lines(const Json& verdict, const Names& kernel_files);

}  // namespace pixelproof::cli
