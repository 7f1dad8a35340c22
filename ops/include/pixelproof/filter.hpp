#pragma once

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>

namespace pixelproof {

constexpr int largest_filter_side = 63;
constexpr int largest_separable_side = 255;

struct Weights {
  /// Row by row; or, for a separable filter, `width` along a row and then `height` down a column. In host
  /// memory, except in an array given to `PerImage::from_device`, where they are on the device too.
  const float* values = nullptr;
  Window window{};
};

struct FilterParameters {
  PerImage<Weights> weights{};
  int divisor = 1;
  float delta = 0;
  bool flip = false;  ///< Turns the weights by 180 degrees, and leaves the window where it is.
  Border border{};
  Rounding rounding = Rounding::nearest_even;
  /// The weight at (j, i) is the exact product of the column's j and the row's i.
  bool separable = false;
};

/// The weighted sum of each window / divisor + delta, rounded once to the output's type.
PIXELPROOF_API CallInfo filter(const Images& in, const Images& out, const FilterParameters& parameters,
                               const Options& options = {});

/// What a filter variant is given.
struct FilterProblem {
  static constexpr const char* op = "filter";
  Batch in, out;
  /// The weights that the caller gave on the host, one for all or one for each image, with their anchors
  /// filled in and `flip` applied. Null when they are on the device.
  const Weights* on_host;
  /// For kernels, once `with_device_weights` has filled it in. Before that, only `varies` and the largest
  /// window are set.
  Varying<Weights> window;
  bool flip;  ///< Still to be applied: only weights on the device have it.
  int divisor;
  float delta;
  BorderRule border;
  Rounding rounding;
  std::uint32_t* flag;
  bool separable = false;  ///< Only for a variant whose `takes` has "separable".

  /// How many values the weights of a window have.
  [[nodiscard]] PIXELPROOF_HOST_DEVICE int count_of(Window sides) const {
    return separable ? sides.width + sides.height : sides.width * sides.height;
  }
  /// At column i and row j of weights on the host.
  [[nodiscard]] double weight(const Weights& weights, int i, int j) const {
    const int width = weights.window.width;
    return separable ? double{weights.values[i]} * weights.values[width + j] : weights.values[j * width + i];
  }
  [[nodiscard]] std::span<const Weights> host_weights() const {
    return {on_host, static_cast<std::size_t>(on_host == nullptr ? 0 : (window.varies ? in.images : 1))};
  }
};

class Context;

/// The problem with its weights in device memory, which lasts as long as the context's work.
PIXELPROOF_API FilterProblem with_device_weights(FilterProblem problem, Context& context);

}  // namespace pixelproof
