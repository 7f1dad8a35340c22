// A faulty kernel, as stages: it addresses its inputs, computes a value, and stores it.
#pragma once

#include <any>
#include <array>
#include <cmath>
#include <functional>

#include "proptests/diagnose/addressing.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof {

/// The three of `Rounding`, and those that kernels make for themselves.
enum class Rule { nearest_even, nearest_away, toward_zero, half_up, half_down, half_then_cut, down, up };

inline Rule rule_of(Rounding rounding) { return static_cast<Rule>(rounding); }

inline double to_whole(double value, Rule rule) {
  const auto below = [&](bool ties_go_up) {
    const double floor = std::floor(value);
    return floor + (value - floor > 0.5 || (ties_go_up && value - floor == 0.5) ? 1 : 0);
  };
  switch (rule) {
    case Rule::nearest_even:
      return std::rint(value);
    case Rule::nearest_away:
      return std::round(value);
    case Rule::toward_zero:
      return std::trunc(value);
    case Rule::half_up:
      return below(true);
    case Rule::half_down:
      return below(false);
    case Rule::half_then_cut:
      return value < -0.5 ? -std::floor(-value - 0.5) : below(true);
    case Rule::down:
      return std::floor(value);
    default:
      return std::ceil(value);
  }
}

/// A whole number as a narrower type would hold it.
double wrapped(double whole, Type type);

/// Whether a pixel's window reaches outside the image.
bool in_frame(const Shape& shape, const Window& window, std::int64_t x, std::int64_t y);

/// From a value to the sample that is written.
struct Store {
  enum class Fill { computed, zero, input, highest };

  Rule rule;
  double times = 1, over = 1, added = 0;  ///< For an operator that has no such stages of its own.
  double bias = 0;                        ///< Added before it rounds.
  bool drops_sign = false;
  double (*before_clamp)(double rounded, Type) = nullptr;
  std::array<int, 4> channels{0, 1, 2, 3};
  Fill frame = Fill::computed, everywhere = Fill::computed;
};

struct Model {
  using Arithmetic = reference::Proxies (*)(const PixelDefinition& definition, const Job& job,
                                            const Region& region);

  /// The stages that only one kind of operator has. They are exact until this is first called.
  template <class Stages>
  Stages& own() {
    if (!stages.has_value()) stages = Stages{};
    return std::any_cast<Stages&>(stages);
  }
  /// Whether the operator's definition gives its values.
  [[nodiscard]] bool is_defined() const {
    return arithmetic == nullptr && !stages.has_value() && addressing == Addressing{};
  }

  Store store;
  Flags flags{};
  Addressing addressing{};
  Arithmetic arithmetic = nullptr;  ///< In place of the exact values.
  std::any stages{};
};

/// What a model gives its store, for any region of the output. Threads may share it.
using Values = std::function<reference::Proxies(const Region&)>;
using Compute = std::function<Values(const Model&)>;

/// By the definition, or by the model's `arithmetic`. The inputs must outlive them.
Values defined_values(const PixelDefinition& definition, const Job& job, const Model& model);

/// What is written for a region's values. `window` is that which was asked for.
void store_samples(const Store& store, const reference::Proxies& values, const Region& region,
                   const Shape& output, const Image& input, const Window& window,
                   std::vector<double>& samples);

}  // namespace pixelproof
