// The random choices that generators make, drawn through RapidCheck.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <set>
#include <string>

#include "ops/case.hpp"

namespace pixelproof {

/// Valid only inside `with_draw`. It is abstract so that only one file compiles RapidCheck's generators.
class Draw {
 public:
  virtual ~Draw() = default;

  /// From `low` to `high`, both included.
  virtual int between(int low, int high) = 0;
  bool one_in(int count) { return between(1, count) == 1; }
  /// For bulk data, which `Random` then expands.
  virtual std::uint64_t seed() = 0;

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }
  template <class Enum>
  std::string name() {
    return std::string(name_of(static_cast<Enum>(between(0, static_cast<int>(names_of(Enum{}).size()) - 1))));
  }

  /// Records a hard class of what an image holds. `classes_of` reads the other classes from the case itself.
  void aim(const std::string& name) { classes.insert(name); }

  std::set<std::string> classes;
  /// Aligned rows of whole vectors, which the fastest kernels want and chance alone gives too seldom.
  bool whole_vectors = false;
  /// Above 0, the first image spans several tiles each way, and its sides grow in proportion to this.
  int tile_scale = 0;
};

/// Calls `use` with draws that depend on these three alone.
void with_draw(std::uint64_t seed, std::string_view purpose, std::uint64_t index,
               const std::function<void(Draw&)>& use);

}  // namespace pixelproof
