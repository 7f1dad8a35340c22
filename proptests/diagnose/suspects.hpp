// The known ways to get a pixel operator wrong, each as a change to the exact computation.
#pragma once

#include <functional>

#include "ops/case.hpp"
#include "proptests/diagnose/diagnosis.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof {

struct Model {
  using Arithmetic = reference::Proxies (*)(const PixelDefinition& definition, const Job& job,
                                            const Region& region);
  enum class Frame { filtered, copied, zero };

  Flags flags;
  Arithmetic arithmetic = nullptr;  ///< In place of the exact values.
  bool half_up = false, wraps = false, clamps_below = false, swaps_red_and_blue = false, blank = false;
  Frame frame = Frame::filtered;
};

struct Suspect {
  Cause cause;
  std::function<void(Model&)> apply;
};

Suspect by_arithmetic(Cause cause, Model::Arithmetic arithmetic);

/// For an operator whose `--divisor` is 255.
Suspect dividing_by_256();

/// Those that follow from an operator's flags and shapes, and then its own.
std::vector<Suspect> suspects_for(const Operator& op, const Job& job);

/// A region of the output that a model gives, from the `values` that it rounds.
Image modelled(const Operator& op, const Job& job, const Model& model, const Region& region,
               reference::Proxies values);

/// A whole number as a narrower type would hold it.
double wrapped(double whole, Type type);

/// Whether a pixel's window reaches outside the image.
bool in_frame(const Shape& shape, const Window& window, std::int64_t x, std::int64_t y);

}  // namespace pixelproof
