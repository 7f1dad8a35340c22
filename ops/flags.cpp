#include "ops/flags.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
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

std::string whole_number_change(long double value) {
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(rounded) || rounded == value || value != std::trunc(value)) return "";
  return fmt::format("{:.20g} becomes {:.20g} when it is rounded to f32", value, double{rounded});
}

std::string flags_text(const Flags& flags) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : flags) parts.push_back("--" + name + (value.empty() ? "" : "=" + value));
  return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace pixelproof
