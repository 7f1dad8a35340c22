#pragma once

#include <map>
#include <memory>
#include <string>

#include "ops/refuse.hpp"

namespace pixelproof {

/// What a folder above `ops/` attaches to each operator, from that operator's own file there.
template <class Part>
class Parts {
 public:
  /// Call it from the initialiser of a variable at namespace scope.
  static bool attach(const std::string& op, std::unique_ptr<const Part> part) {
    return all().emplace(op, std::move(part)).second;
  }

  /// `what` is the part's name, for an operator that lacks it.
  static const Part& of(const std::string& op, const char* what) {
    const auto found = all().find(op);
    if (found == all().end()) refuse("{} has no {}", op, what);
    return *found->second;
  }

 private:
  static std::map<std::string, std::unique_ptr<const Part>>& all() {
    static std::map<std::string, std::unique_ptr<const Part>> parts;
    return parts;
  }
};

}  // namespace pixelproof
