#include "proptests/judge/conventions.hpp"

#include "proptests/properties.hpp"

namespace pixelproof {
namespace {

void fill_value_with_zeros(Case& test) {
  if (!test.flags.contains("value")) return;
  std::string& value = test.flags.at("value");
  while (std::ranges::count(value, ',') + 1 < test.first_input().channels) value += ",0";
}

/// Those that hold for all of a library's operators.
Conventions usual_conventions(Library library, Case& test) {
  switch (library) {
    case Library::npp:
      return {.excused = {"renumbered"}, .labels_background = true, .boxes_hold_corners = true};
    case Library::cvcuda:
      fill_value_with_zeros(test);
      return {Accuracy::bounded, {"renumbered"}};
    case Library::opencv:
      fill_value_with_zeros(test);
      return {.excused = {"renumbered"}};
    case Library::scipy:
      for (const auto& [theirs, ours] : {std::pair("mirror", "reflect101"), {"nearest", "replicate"}}) {
        if (test.flags.contains("border") && test.flags.at("border") == theirs) test.flags["border"] = ours;
      }
      return {.excused = {"wrap-around", "rounding-per-pass"}};
    case Library::torch:
      return {Accuracy::bounded};
    default:
      return {};
  }
}

}  // namespace

void default_border(Flags& flags, const char* mode) {
  if (!flags.contains("value")) flags.emplace("border", mode);
}

void apply_window_conventions(Library library, Case& test, Conventions& conventions) {
  if (library == Library::npp) test.flags.insert({{"rounding", "toward-zero"}, {"border", "replicate"}});
  if (library == Library::opencv) default_border(test.flags, "reflect101");
  if (library != Library::scipy) return;
  test.flags.emplace("rounding", "toward-zero");
  default_border(test.flags, "reflect");
  if (is_floating(test.first_input().type)) conventions = {Accuracy::bounded};
}

Conventions apply_conventions(Library library, Case& test) {
  Conventions conventions = usual_conventions(library, test);
  if (const auto own = properties_of(test.op).conventions) own(library, test, conventions);
  return conventions;
}

}  // namespace pixelproof
