// Where in the host's code a call was made.
#pragma once

#include <optional>

#include "runtime/findings.hpp"

namespace pixelproof::sim {

class HostCall {
 public:
  /// One object for each stack, which lasts as long as the process. Null unless a journal is kept.
  static HostCall* current();

  /// The user's line, and the one that called it. Empty without debug information.
  [[nodiscard]] const std::vector<Place>& places() const;
  /// A name for what this call allocates, which is the same in every run.
  std::string name_allocation();

 private:
  std::vector<void*> frames_;
  mutable std::optional<std::vector<Place>> places_;
  unsigned allocations_ = 0;
};

}  // namespace pixelproof::sim
