#pragma once

#include <string>
#include <string_view>

namespace pixelproof::cli {

/// Turns preprocessed CUDA into C++ for the simulator: launches and `extern __shared__` become calls. Lines
/// keep their numbers. Refuses inline PTX, with its file and line.
std::string simulated_source(std::string_view preprocessed);

}  // namespace pixelproof::cli
