// A filter's weights as the text of a flag.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <pixelproof/error.hpp>

namespace pixelproof {

struct WeightTable {
  int width = 0, height = 0;
  std::vector<float> values{};  ///< Row by row.
};

/// Rows of numbers: one to a line, or one to each inner bracket of a literal. A refusal names the line.
PIXELPROOF_API WeightTable parse_weights(std::string_view text);

/// A nested list on one line, which `parse_weights` reads back exactly.
PIXELPROOF_API std::string weights_text(const WeightTable& table);

/// With no comments, lines that end in '\n' alone, and ASCII's minus and space.
PIXELPROOF_API std::string plain_weights_text(std::string_view text);

inline bool has_brackets(std::string_view text) {
  return text.find_first_of("([{") != std::string_view::npos;
}

}  // namespace pixelproof
