#include "proptests/conventions.hpp"

#include <fmt/format.h>

#include "io/weights.hpp"

namespace pixelproof {
namespace {

/// Convolution turns the weights, and the anchor among them.
void reverse_weights(Flags& flags) {
  if (!flags.contains("weights")) return;
  if (flags.erase("flip") == 0) flags["flip"] = "";
  const WeightTable table = parse_weights(flags.at("weights"));
  const auto [x, y] = pair_flag(flags, "anchor", ',', -1);
  const auto mirrored = [](int anchor, int side) {
    return anchor >= side ? anchor : side - 1 - (anchor == -1 ? side / 2 : anchor);
  };
  flags["anchor"] = fmt::format("{},{}", mirrored(x, table.width), mirrored(y, table.height));
}

void fill_value_with_zeros(Case& test) {
  if (!test.flags.contains("value")) return;
  std::string& value = test.flags.at("value");
  while (std::ranges::count(value, ',') + 1 < test.first_input().channels) value += ",0";
}

}  // namespace

Conventions apply_conventions(Library library, Case& test) {
  Flags& flags = test.flags;
  const bool windowed = test.op == "blur" || test.op == "filter";
  const bool labeling = test.op == "label";
  switch (library) {
    case Library::npp:
      if (windowed) flags.insert({{"rounding", "toward-zero"}, {"border", "replicate"}});
      if (test.op == "composite" && test.items.front().inputs.size() == 2)
        flags.emplace("alpha-out", "premultiplied");
      if (labeling) flags.emplace("join", "equal");
      reverse_weights(flags);
      return {.excused = {"renumbered"}, .labels_background = true, .boxes_hold_corners = true};
    case Library::cvcuda:
      if (labeling) flags.insert({{"join", "equal"}, {"connectivity", "4"}});
      fill_value_with_zeros(test);
      return {labeling ? Accuracy::exact : Accuracy::bounded, {"renumbered"}};
    case Library::opencv:
      fill_value_with_zeros(test);
      return {.excused = {test.op == "blur" ? "other-tie-rule" : "renumbered"}};
    case Library::scipy:
      if (windowed) flags.emplace("rounding", "toward-zero");
      for (const auto& [theirs, ours] : {std::pair("mirror", "reflect101"), {"nearest", "replicate"}}) {
        if (flags.contains("border") && flags.at("border") == theirs) flags["border"] = ours;
      }
      return {.excused = {"wrap-around"}};
    default:
      return {};
  }
}

}  // namespace pixelproof
