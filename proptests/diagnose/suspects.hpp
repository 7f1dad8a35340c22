// The ways to get one stage of a pixel operator wrong, each as a change to the exact computation.
#pragma once

#include "proptests/diagnose/diagnosis.hpp"
#include "proptests/diagnose/model.hpp"

namespace pixelproof {

/// In the order in which a kernel goes through them. A stage has one fault at most.
namespace stage {
using Set = unsigned;
constexpr Set addressing = 1 << 0, decoding = 1 << 1, operands = 1 << 2, border = 1 << 3, left = 1 << 4,
              right = 1 << 5, top = 1 << 6, bottom = 1 << 7, anchor = 1 << 8, window = 1 << 9,
              coefficients = 1 << 10, weights = 1 << 11, passes = 1 << 12, sum = 1 << 13, division = 1 << 14,
              offset = 1 << 15, rounding = 1 << 16, sign = 1 << 17, clamp = 1 << 18, channels = 1 << 19,
              fill = 1 << 20, gain = 1 << 21, shift = 1 << 22;
/// The faults of these change only `Model::store`.
constexpr Set store = rounding | sign | clamp | channels | fill | gain | shift;
/// Those whose faults mostly touch the last bits.
constexpr Set arithmetic = weights | passes | sum | division;
}  // namespace stage

struct Suspect {
  /// What it would take to believe a fault: see `credit.hpp`.
  enum class Kind {
    textbook,  ///< One of a few, which are tried in every pair.
    common,
    variation,  ///< One of many of its name.
    fitted,     ///< It has numbers that were taken from the output.
  };

  Cause cause;
  stage::Set stages;
  std::function<void(Model&)> apply;
  Kind kind = Kind::variation;
  bool rounds_early = false;  ///< The values depend on the store's rule.
};

using Suspects = std::vector<Suspect>;

/// An operator's own stages: their faults, and what a model with them computes.
struct Staged {
  Suspects suspects;
  Compute compute;
};

Suspect textbook(Suspect suspect);
Suspect rounding_early(Suspect suspect);
Suspect by_flags(Cause cause, stage::Set stages, const Flags& changes);
Suspect by_arithmetic(Cause cause, Model::Arithmetic arithmetic);

/// For an operator that can divide: by a power of two, where its `--divisor` is next to one.
Suspects dividing_by_shifts(const Job& job);

/// The store multiplies by `times / over`.
Suspect scaling(Cause cause, double times, double over);

/// For one whose `--size` is its window, of up to 255 a side. The anchor moves to the centre, or stays.
Suspects other_sizes(const std::vector<std::array<int, 2>>& sizes, const Window& asked, bool has_anchor);

/// Wrong pitches for an image, in samples, each with the mistake that gives it.
std::map<std::int64_t, std::string> likely_pitches(const Shape& shape);

/// For an operator whose `Staged::compute` heeds `Model::addressing`.
Suspects addressing_suspects(const Shape& input, const Shape& output);

/// Those that follow from an operator's flags and shapes.
Suspects usual_suspects(const Operator& op, const Job& job);

}  // namespace pixelproof
