// What `auto` picks for an operator: the first row whose condition holds and whose variant takes the input.
#pragma once

#include <initializer_list>

#include <pixelproof/variant.hpp>

namespace pixelproof {

struct Pick {
  std::string variant;
  std::function<bool(const void*)> when;  ///< Null always holds.
};

PIXELPROOF_API void register_picks(std::string_view op, std::vector<Pick> picks);

/// The variants in an operator's table, in its order. A variant may have several rows.
PIXELPROOF_API std::vector<std::string> picks_of(std::string_view op, Backend backend);

/// An object of this type at namespace scope, in the module of the variants that it names. It ends with the
/// plainest of them.
template <class Problem>
struct AutoTable {
  struct Row {
    const char* variant;
    bool (*when)(const Problem&) = nullptr;  ///< Asked only if the variant takes the input.
  };

  AutoTable(std::initializer_list<Row> rows) {
    std::vector<Pick> picks;
    for (const Row& row : rows) {
      picks.push_back({row.variant, nullptr});
      if (const auto when = row.when)
        picks.back().when = [when](const void* problem) {
          return when(*static_cast<const Problem*>(problem));
        };
    }
    register_picks(Problem::op, std::move(picks));
  }
};

}  // namespace pixelproof
