#pragma once

#include "ops/weights.hpp"

namespace pixelproof {

struct PastedMatrix {
  std::string text;         ///< Brackets, separators and numbers, each on the line that it was on.
  std::string exponent{};   ///< Of MATLAB's common factor, as "e-03".
  bool lines_wrap = false;  ///< As in Python, where a new line starts no row.
};

/// Rows of numbers, between brackets or not. It adds to `notes` where they might have meant something else.
PIXELPROOF_API WeightTable parse_rows(const PastedMatrix& matrix, std::vector<std::string>& notes);

}  // namespace pixelproof
