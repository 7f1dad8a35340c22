// What the lists of a linear kernel's faults share.
#pragma once

#include "proptests/diagnose/linear.hpp"

namespace pixelproof::linear_faults {

struct Lineup {
  Suspect& add(Cause cause, stage::Set stages, std::function<void(Linear&)> edit) {
    return all.emplace_back(editing(std::move(cause), stages, std::move(edit)));
  }

  const Linear& asked;
  const Shape &in, &out;
  int area = asked.width() * asked.height();
  Suspects all{};
};

/// Which samples meet which weights: borders, anchors, turned windows and tiles.
Suspects of_placing(const Lineup& empty);
/// Weights in fixed point, and in short floats.
Suspects of_quantising(const Linear& asked);
/// What becomes of the products: passes, sums, divisions and offsets.
Suspects of_arithmetic(const Lineup& empty);

}  // namespace pixelproof::linear_faults
