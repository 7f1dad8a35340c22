#include "proptests/shrink/simpler_values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "proptests/generate/generators.hpp"

namespace pixelproof {
namespace {

std::vector<Size> smaller_than(Size size) {
  const auto [width, height] = size;
  std::vector<Size> smaller{{width, 1},          {1, height},         {width, height / 2},
                            {width / 2, height}, {width, height - 1}, {width - 1, height}};
  std::erase_if(smaller, [&](Size each) {
    return each.width < 1 || each.height < 1 || (each.width == size.width && each.height == size.height);
  });
  return smaller;
}

Names smaller_sizes(const std::string& text) {
  const std::vector<std::string_view> sides = split(text, 'x');
  const auto side = [](std::string_view digits) { return static_cast<int>(parse_integer(digits, "a side")); };
  Names texts;
  for (const auto [width, height] : smaller_than({side(sides.front()), side(sides.back())}))
    texts.push_back(fmt::format("{}x{}", width, height));
  return texts;
}

Names smaller_counts(const std::string& text) {
  const std::int64_t count = parse_integer(text, "a count");
  return count > 1 ? Names{std::to_string(count / 2), std::to_string(count - 1)} : Names{};
}

Names simpler_weights(const std::string& text) {
  const WeightTable table = parse_weights(text);
  const int width = table.width;
  const int height = table.height;
  Names simpler;
  for (const Size size : smaller_than({width, height})) {
    for (const int skip : {0, (height - size.height) * width + width - size.width}) {
      simpler.push_back(
          weights_text(tabulate(size, [&](int x, int y) { return table.values[skip + y * width + x]; })));
    }
  }
  const auto offer = [&](std::size_t first, std::size_t count, float (*simplified)(float)) {
    WeightTable changed = table;
    for (float& weight : std::span(changed.values).subspan(first, count)) weight = simplified(weight);
    if (changed.values != table.values) simpler.push_back(weights_text(changed));
  };
  constexpr auto zero = [](float) { return 0.0F; };
  constexpr auto sign = [](float weight) { return weight == 0 ? 0 : std::copysign(1.0F, weight); };
  constexpr auto two_bits = [](float weight) {
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(weight) & 0xffc00000);
  };
  // All of them, each row, and then each alone, once few are left.
  constexpr std::ptrdiff_t few_weights = 25;
  const bool few = std::ssize(table.values) - std::ranges::count(table.values, 0.0F) <= few_weights;
  for (const std::size_t count : std::set<std::size_t, std::greater<>>{
           table.values.size(), static_cast<std::size_t>(width), few ? 1 : table.values.size()}) {
    for (std::size_t first = 0; first < table.values.size(); first += count) {
      offer(first, count, zero);
      offer(first, count, sign);
      offer(first, count, two_bits);
    }
  }
  return simpler;
}

}  // namespace

Names simpler_values(const Parameter& parameter, const std::string& text) {
  using Kind = Parameter::Kind;
  if (parameter.kind == Kind::weights) return simpler_weights(text);
  if (parameter.kind == Kind::integer && parameter.fallback == "0") return smaller_counts(text);
  // The others are simplest when they are left out.
  if (parameter.form != Parameter::Form::required) return {};
  if (parameter.kind == Kind::size) return smaller_sizes(text);
  return {parameter.choices.begin(), std::ranges::find(parameter.choices, text)};
}

}  // namespace pixelproof
