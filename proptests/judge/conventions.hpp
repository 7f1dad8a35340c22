// Where another library means something else by the same operator, so that `check` does not call that a
// fault.
#pragma once

#include "ops/case.hpp"

namespace pixelproof {

enum class Library { pixelproof, npp, cvcuda, opencv, scipy, pillow, torch };

constexpr auto names_of(Library /*tag*/) {
  return words("pixelproof", "npp", "cvcuda", "opencv", "scipy", "pillow", "torch");
}

struct Conventions {
  Accuracy claim = Accuracy::exact;
  std::vector<std::string> excused{};  ///< Causes that are no fault here.
  bool labels_background = false;      ///< Its regions get labels, and rows of stats, too.
  bool boxes_hold_corners = false;     ///< Width and height hold right and bottom.

  [[nodiscard]] bool any_label_order() const { return std::ranges::count(excused, "renumbered") != 0; }
};

/// Turns a case's flags from the library's meaning into ours. Flags that were given win over its defaults.
Conventions apply_conventions(Library library, Case& test);

/// What the operators with a window share.
void apply_window_conventions(Library library, Case& test, Conventions& conventions);

/// A border value asks for the constant border, whatever the library's default.
void default_border(Flags& flags, const char* mode);

}  // namespace pixelproof
