// What NumPy, PyTorch, MATLAB and Octave print around a matrix's numbers.
#pragma once

#include "ops/weights_parser.hpp"

namespace pixelproof {

/// The text must have no comments, and its lines must end in '\n' alone.
PastedMatrix unwrap_matrix(const std::string& text);

}  // namespace pixelproof
