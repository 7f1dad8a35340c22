// Seeded choices that are the same on every machine, provided that each is a statement of its own: C++ leaves
// the order of a call's arguments open.
#pragma once

#include <initializer_list>

#include "runtime/random.hpp"

namespace pixelproof {

template <class T>
struct Weighted {
  int weight;
  T value;
};

class Dice {
 public:
  /// `side_divisor` shrinks the images that are drawn with it, for the simulator.
  explicit Dice(std::uint64_t seed, int side_divisor = 1) : random_(seed), side_divisor_(side_divisor) {}

  std::uint64_t seed() { return random_.next(); }
  /// Both ends included.
  int between(int low, int high) { return low + static_cast<int>(random_.below(high - low + 1)); }
  bool chance(int percent) { return between(1, 100) <= percent; }
  /// From 0 up to 1.
  double fraction() { return static_cast<double>(random_.next() >> 11) * 0x1p-53; }

  template <class T>
  T pick(std::initializer_list<Weighted<T>> choices) {
    int total = 0;
    for (const Weighted<T>& each : choices) total += each.weight;
    const Weighted<T>* choice = choices.begin();
    for (int left = between(1, total); left > choice->weight; ++choice) left -= choice->weight;
    return choice->value;
  }

  [[nodiscard]] int side_divisor() const { return side_divisor_; }

 private:
  Random random_;
  int side_divisor_;
};

}  // namespace pixelproof
