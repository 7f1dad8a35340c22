// An operator's parameters as text: the flags of `run`, without their dashes.
#pragma once

#include <array>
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
std::int64_t parse_integer(std::string_view text, std::string_view what);
double parse_double(std::string_view text, std::string_view what);
/// Rounds the decimal once, straight to `f32`.
float parse_float(std::string_view text, std::string_view what);
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices,
                         std::string_view what);

template <class Enum>
Enum parse_enum(std::string_view text, std::string_view what) {
  return static_cast<Enum>(parse_choice(text, names_of(Enum{}), what));
}

std::vector<std::string_view> split(std::string_view text, char separator);

// Each gives `fallback` for a flag that is absent.
int integer_flag(const Flags& flags, const std::string& name, int fallback);
float float_flag(const Flags& flags, const std::string& name, float fallback);
/// Two integers with a separator between them, or one that stands for both.
std::array<int, 2> pair_flag(const Flags& flags, const std::string& name, char separator, int fallback);

template <class Enum>
Enum enum_flag(const Flags& flags, const std::string& name, Enum fallback) {
  return flags.contains(name) ? parse_enum<Enum>(flags.at(name), "--" + name) : fallback;
}

/// `--border` and `--value`, for an input of this type.
Border border_flags(const Flags& flags, Type type);
Rounding rounding_flag(const Flags& flags);

/// As they would be typed.
std::string flags_text(const Flags& flags);

}  // namespace pixelproof
