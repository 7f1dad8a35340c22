// A user's .cu file, compiled into a module of variants.
#pragma once

#include <pixelproof/variant.hpp>

#include "harness/kernel_files.hpp"

namespace pixelproof {

/// Compiles each file unless it is cached, and loads it here and in every worker. Returns the variants added.
std::vector<const RegisteredVariant*> load_kernels(const KernelFiles& kernels, Backend backend);

}  // namespace pixelproof
