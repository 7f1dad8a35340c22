#include "io/flags.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// The C functions round what is too small to zero, and the program never leaves the C locale.
template <class Number>
Number parse_real(std::string_view text, std::string_view what, Number (*convert)(const char*, char**)) {
  const std::string digits(trimmed(text));
  char* end = nullptr;
  const Number value = convert(digits.c_str(), &end);
  if (digits.empty() || end != digits.c_str() + digits.size()) refuse("{}: '{}' is not a number", what, text);
  return value;
}

int parse_int(std::string_view text, const std::string& what) {
  const std::int64_t value = parse_integer(text, what);
  if (value < INT_MIN || value > INT_MAX) refuse("{}: {} is out of range", what, value);
  return static_cast<int>(value);
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::string_view what) {
  const std::string_view digits = trimmed(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error == std::errc::result_out_of_range) refuse("{}: {} is out of range", what, text);
  if (error != std::errc() || end != digits.end()) refuse("{}: '{}' is not a whole number", what, text);
  return value;
}

double parse_double(std::string_view text, std::string_view what) {
  return parse_real(text, what, std::strtod);
}
float parse_float(std::string_view text, std::string_view what) {
  return parse_real(text, what, std::strtof);
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices,
                         std::string_view what) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) refuse("{}: '{}' is not one of {}", what, text, fmt::join(choices, ", "));
  return found - choices.begin();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

int integer_flag(const Flags& flags, const std::string& name, int fallback) {
  return flags.contains(name) ? parse_int(flags.at(name), "--" + name) : fallback;
}

float float_flag(const Flags& flags, const std::string& name, float fallback) {
  return flags.contains(name) ? parse_float(flags.at(name), "--" + name) : fallback;
}

std::array<int, 2> pair_flag(const Flags& flags, const std::string& name, char separator, int fallback) {
  if (!flags.contains(name)) return {fallback, fallback};
  const std::vector<std::string_view> parts = split(flags.at(name), separator);
  if (parts.size() > 2) refuse("--{}: '{}' has more than two numbers", name, flags.at(name));
  return {parse_int(parts.front(), "--" + name), parse_int(parts.back(), "--" + name)};
}

Border border_flags(const Flags& flags, Type type) {
  Border border{enum_flag(flags, "border", BorderMode::constant)};
  if (!flags.contains("value")) return border;
  for (const std::string_view part : split(flags.at("value"), ',')) {
    border.value.push_back(type == Type::f32 ? parse_float(part, "--value") : parse_double(part, "--value"));
  }
  return border;
}

Rounding rounding_flag(const Flags& flags) { return enum_flag(flags, "rounding", Rounding::nearest_even); }

std::string flags_text(const Flags& flags) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : flags) parts.push_back("--" + name + (value.empty() ? "" : "=" + value));
  return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace pixelproof
