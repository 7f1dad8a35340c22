// The names of enumerators in commands, messages and files.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <pixelproof/composite.hpp>
#include <pixelproof/image.hpp>
#include <pixelproof/label.hpp>
#include <pixelproof/parameters.hpp>
#include <pixelproof/variant.hpp>

#include "ops/sample_type.hpp"

namespace pixelproof {

using Names = std::vector<std::string>;

template <class... Words>
constexpr auto words(Words... each) {
  return std::array<std::string_view, sizeof...(each)>{each...};
}

// Each list is in the order of its enumeration.
constexpr auto names_of(Type /*tag*/) {
  return std::apply([](auto... rows) { return words(rows.name...); }, sample_types);
}
constexpr auto names_of(Layout /*tag*/) { return words("interleaved", "planar"); }
constexpr auto names_of(Backend /*tag*/) { return words("gpu", "sim"); }
constexpr auto names_of(Rounding /*tag*/) { return words("nearest-even", "nearest-away", "toward-zero"); }
constexpr auto names_of(BorderMode /*tag*/) {
  return words("constant", "replicate", "reflect", "wrap", "reflect101");
}
constexpr auto names_of(CompositeMode /*tag*/) { return words("over", "in", "out", "atop", "xor", "plus"); }
constexpr auto names_of(Alpha /*tag*/) { return words("straight", "premultiplied"); }
constexpr auto names_of(Join /*tag*/) { return words("nonzero", "equal"); }
constexpr auto names_of(Accuracy /*tag*/) { return words("exact", "bounded"); }
constexpr auto names_of(Repeatability /*tag*/) { return words("bitwise", "none"); }
constexpr auto names_of(Role /*tag*/) { return words("own", "flawed", "peer", "user"); }

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(Enum{}).at(static_cast<std::size_t>(value));
}

}  // namespace pixelproof
