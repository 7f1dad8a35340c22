#include "ops/parameter.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include <fmt/ranges.h>

#include "ops/refuse.hpp"

namespace pixelproof {

Parameter::Parameter(About about, Kind kind, std::string value_name, std::string fallback)
    : name(std::move(about.name)),
      help(std::move(about.help)),
      form(about.form),
      per_image(about.per_image),
      by_name(about.by_name),
      implied(std::move(about.implied)),
      kind(kind),
      value_name(std::move(value_name)),
      fallback(std::move(fallback)) {}

std::string Parameter::allowed() const {
  if (!choices.empty())
    return fmt::format("{} or {}", fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back());
  if (!range) return "";
  return fmt::format("{} to {}{}", range->least, range->most, kind == Kind::size ? " a side" : "");
}

void Parameter::require(std::int64_t value) const {
  const bool is_allowed = range ? value >= range->least && value <= range->most
                                : choices.empty() || std::ranges::count(choices, std::to_string(value)) != 0;
  if (!is_allowed) refuse("{} is {}, but must be {}", name, value, allowed());
}

void Parameter::require_real(float value) const {
  if (!std::isfinite(value)) refuse("{} is {}, but must be a finite f32", name, value);
  if (range && (value < static_cast<float>(range->least) || value > static_cast<float>(range->most)))
    refuse("{} is {}, but must be {}", name, value, allowed());
}

const std::string& Parameter::text(const Flags& flags) const {
  if (const auto given = flags.find(name); given != flags.end()) return given->second;
  if (fallback.empty()) refuse("it needs --{} {}", name, value_name);
  return fallback;
}

std::size_t Parameter::choice(const Flags& flags) const {
  const auto found = std::ranges::find(choices, text(flags));
  if (found == choices.end())
    refuse("--{}: '{}' is not one of {}", name, text(flags), fmt::join(choices, ", "));
  return found - choices.begin();
}

Integer::Integer(About about, std::optional<int> usual, Range allowed)
    : Parameter(std::move(about), Kind::integer, "N", usual ? std::to_string(*usual) : "") {
  range = allowed;
}

Integer::Integer(About about, int usual, const std::vector<int>& allowed)
    : Parameter(std::move(about), Kind::integer, "N", std::to_string(usual)) {
  for (const int each : allowed) choices.push_back(std::to_string(each));
}

std::int64_t Integer::wide(const Flags& flags) const {
  const std::int64_t value = parse_integer(text(flags), "--" + name);
  require(value);
  return value;
}

Real::Real(About about, float usual, std::optional<Range> allowed)
    : Parameter(std::move(about), Kind::real, "X", fmt::to_string(usual)) {
  range = allowed;
}

float Real::operator()(const Flags& flags) const {
  const float value = parse_float(text(flags), "--" + name);
  require_real(value);
  return value;
}

Reals::Reals(About about, float usual)
    : Parameter(std::move(about), Kind::reals, "X[,X...]", fmt::to_string(usual)) {}

std::vector<float> Reals::operator()(const Flags& flags) const {
  std::vector<float> values;
  for (const std::string_view part : split(text(flags), ','))
    require_real(values.emplace_back(parse_float(part, "--" + name)));
  return values;
}

Pair Pair::size(About about, Range sides) {
  Pair pair(std::move(about), Kind::size, "K|WxH");
  pair.range = sides;
  return pair;
}

Pair Pair::point(About about, int usual) {
  return {std::move(about), Kind::point, "X,Y", std::to_string(usual)};
}

std::array<int, 2> Pair::operator()(const Flags& flags) const {
  const std::vector<std::string_view> parts = split(text(flags), kind == Kind::size ? 'x' : ',');
  if (parts.size() > 2) refuse("--{}: '{}' has more than two numbers", name, text(flags));
  const auto number = [&](std::string_view part) {
    const std::int64_t value = parse_integer(part, "--" + name);
    require(value);
    if (value < INT_MIN || value > INT_MAX) refuse("--{}: {} is out of range", name, value);
    return static_cast<int>(value);
  };
  return {number(parts.front()), number(parts.back())};
}

std::vector<double> SampleValues::operator()(const Flags& flags, Type type) const {
  std::vector<double> values;
  if (!is_in(flags)) return values;
  // By way of a double, an `f32` could be rounded twice.
  for (const std::string_view part : split(text(flags), ','))
    values.push_back(type == Type::f32 ? parse_float(part, "--" + name) : parse_double(part, "--" + name));
  return values;
}

OutputType::OutputType(About about) : Parameter(std::move(about), Kind::type, "TYPE") {
  for (const Type type : PixelTypes::all) choices.emplace_back(name_of(type));
}

Type OutputType::operator()(const Flags& flags, Type input) const {
  return is_in(flags) ? PixelTypes::all.at(choice(flags)) : input;
}

}  // namespace pixelproof
