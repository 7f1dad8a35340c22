// Shell completion, read from the command line's own grammar.
#pragma once

#include <CLI/CLI.hpp>

#include "ops/operator.hpp"

namespace pixelproof::cli {

/// The hidden command that the scripts call, with the words typed so far.
constexpr const char* complete_command = "internal-complete";

int print_completion_script(const std::string& shell);

/// What the last word may become, a line each. With none, the shell offers files.
int print_completions(const CLI::App& grammar, const Names& words);

}  // namespace pixelproof::cli
