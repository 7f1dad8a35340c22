// `--kernel`: a user's .cu file, compiled into a module of variants.
#pragma once

#include "cli/commands.hpp"
#include "proptests/operator.hpp"

namespace pixelproof::cli {

/// Compiles each file unless it is cached, and loads it here and in every worker. Returns the variants added.
std::vector<const RegisteredVariant*> load_kernels(const KernelFiles& kernels, Backend backend);

/// `common`, with the files' variants added to those that it names. Refuses a file that has none for `ops`.
Common with_kernels(Common common, const std::vector<const Operator*>& ops, Backend backend);

}  // namespace pixelproof::cli
