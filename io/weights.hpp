// A filter's weights as people type or paste them.
#pragma once

#include <filesystem>

#include "ops/weights.hpp"

namespace pixelproof {

/// From a .npy array, or from text as a spreadsheet, C, Python, MATLAB or OpenCV writes it. It prints a note
/// where the numbers might not be those that were meant.
WeightTable read_weights(const std::filesystem::path& path);

}  // namespace pixelproof
