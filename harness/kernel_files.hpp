#pragma once

#include "ops/names.hpp"

namespace pixelproof {

/// The user's own CUDA files, and how to compile them.
struct KernelFiles {
  Names files{}, includes{}, macros{}, nvcc_flags{};
  std::string arch{};
};

}  // namespace pixelproof
