// A call as a user might make it, drawn at random for the sweep: what is common comes often, and what is rare
// sometimes. Each operator registers its draw in its file under bench/workloads/.
#pragma once

#include "bench/dice.hpp"
#include "bench/workload.hpp"

namespace pixelproof {

struct Draw {
  Shape shape{};  ///< Of the first input. A ragged batch's images are up to a quarter smaller on each side.
  int images = 1;
  Placement placement{};
  Flags flags{};
  /// For the workload's name: its parameters, as "k5", and what its images show.
  std::string detail{}, content{};
  /// The inputs of one image of the batch.
  std::function<std::vector<Image>(const Shape&, std::uint64_t seed)> inputs{};
  /// Sets the flags that depend on the images.
  void (*complete)(Case&) = nullptr;
  Demands demands{};
};

using Drawer = Draw (*)(Dice&);

/// Call it from the initialiser of a variable at namespace scope.
bool register_draw(const std::string& op, Drawer draw);
/// Null when the operator has none.
Drawer draw_of(const std::string& op);

Type draw_type(Dice& dice);
int draw_channels(Dice& dice);

/// What one input pixel costs, which bounds the size of a batch.
struct PixelCost {
  double bytes;     ///< Read and written.
  double taps = 0;  ///< Of all its outputs.
};

/// The size, number, placement and content of the images of an operator with one input.
Draw draw_images(Dice& dice, Type type, int channels, PixelCost cost);
/// Likewise for one channel of regions: a mask, or with `classes` above 1, a map of classes.
Draw draw_regions(Dice& dice, Type type, int classes, PixelCost cost);
/// Likewise for labels: a mask's components, or classes. The largest label of a case's last input may be
/// given.
Draw draw_labels(Dice& dice);

void draw_border(Dice& dice, Draw& draw);
void draw_rounding(Dice& dice, Draw& draw);

}  // namespace pixelproof
