#pragma once

#include "variants/resize/axis.cuh"

namespace pixelproof {

/// An output's weights on `taps` inputs in a row, which all lie inside the image.
template <int taps>
struct ShortWindow {
  __device__ ShortWindow(const Axis& axis, int output) : first(unclamped_first(axis, output)) {
    const auto unit = static_cast<int>(axis.unit);
    const int offset = first * unit - axis.centre(output);
    if (taps == 4 && axis.filter == ResizeFilter::cubic) {
      // With so few taps, its radius is one input.
#pragma unroll
      for (int tap = 0; tap < taps; ++tap) {
        const double distance = tap < 2 ? -offset - tap * unit : offset + tap * unit;
        weights[tap] =
            tap == 1 || tap == 2 ? axis.inner_lobe(distance, unit) : axis.outer_lobe(distance, unit);
      }
    } else {
#pragma unroll
      for (int tap = 0; tap < taps; ++tap) weights[tap] = greater(axis.trapezoid(offset + tap * unit), 0);
    }
    // A tap outside the image joins its neighbour, or is dropped.
#pragma unroll 1
    while (static_cast<unsigned>(first) > static_cast<unsigned>(axis.inputs - taps)) {
      const bool is_left = first < 0;
      const double outside = axis.drops ? 0 : (is_left ? weights[0] : weights[taps - 1]);
      const ShortWindow old = *this;
#pragma unroll
      for (int tap = 0; tap < taps; ++tap) {
        const double next = tap + 1 < taps ? old.weights[(tap + 1) % taps] : 0;
        const double previous = tap > 0 ? old.weights[(tap + taps - 1) % taps] : 0;
        weights[tap] =
            is_left ? (tap == 0 ? next + outside : next) : (tap + 1 == taps ? previous + outside : previous);
      }
      first += is_left ? 1 : -1;
    }
    total = weights[0];
#pragma unroll
    for (int tap = 1; tap < taps; ++tap) total += weights[tap];
  }

  __device__ static int first_of(const Axis& axis, int output) {
    return lesser(greater(unclamped_first(axis, output), 0), axis.inputs - taps);
  }

  /// Moves each weight this many places on, and round.
  __device__ void turn(int places) {
#pragma unroll
    for (int step = 1; step < taps; step *= 2) {
      const ShortWindow old = *this;
#pragma unroll
      for (int tap = 0; tap < taps; ++tap)
        weights[tap] = (places & step) != 0 ? old.weights[(tap + taps - step) % taps] : old.weights[tap];
    }
  }

  [[nodiscard]] __device__ static int whole(double weight, const Axis& axis) {
    return static_cast<int>(weight * static_cast<double>(1 << axis.fraction_bits));
  }

  [[nodiscard]] __device__ bool reads_every_tap() const {
    bool all = true;
#pragma unroll
    for (const double weight : weights) all = all && weight != 0;
    return all;
  }

  int first;
  double weights[taps], total = 0;

 private:
  /// The first input past `rise` before the centre. Two more keep the distance from being negative.
  __device__ static int unclamped_first(const Axis& axis, int output) {
    return axis.whole_units(axis.centre(output) + static_cast<int>(3 * axis.unit - axis.rise)) - 2;
  }
};

/// A window's weights over their total, times a factor. `trusted` is all ones if none is 0.
template <int taps>
struct RowShares {
  RowShares() = default;
  __device__ RowShares(const ShortWindow<taps>& window, const Axis& /*axis*/, double factor = 1)
      : trusted(window.reads_every_tap() ? ~0U : 0) {
    const double scale = factor * __drcp_rn(window.total);
#pragma unroll
    for (int tap = 0; tap < taps; ++tap) weights[tap] = window.weights[tap] * scale;
  }

  alignas(2 * sizeof(double)) double weights[taps];
  unsigned trusted;
};

}  // namespace pixelproof
