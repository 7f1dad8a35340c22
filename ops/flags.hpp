// An operator's parameters as text: the flags of `run`, without their dashes.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ops/names.hpp"

namespace pixelproof {

using Flags = std::map<std::string, std::string>;

// Each parser refuses bad text with a message that starts with `what`.
PIXELPROOF_API std::int64_t parse_integer(std::string_view text, std::string_view what);
PIXELPROOF_API double parse_double(std::string_view text, std::string_view what);
/// Rounds the decimal once, straight to `f32`.
PIXELPROOF_API float parse_float(std::string_view text, std::string_view what);
PIXELPROOF_API std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices,
                                        std::string_view what);

template <class Enum>
Enum parse_enum(std::string_view text, std::string_view what) {
  return static_cast<Enum>(parse_choice(text, names_of(Enum{}), what));
}

/// Says so in words, when `value` is a whole number that rounding to `f32` changes. Otherwise it is empty.
PIXELPROOF_API std::string whole_number_change(long double value);

PIXELPROOF_API std::vector<std::string_view> split(std::string_view text, char separator);

/// As they would be typed.
PIXELPROOF_API std::string flags_text(const Flags& flags);

}  // namespace pixelproof
