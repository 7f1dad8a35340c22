// Every output's weights along each axis, worked out once by a kernel of their own.
#pragma once

#include "variants/resize/resizing.cuh"

namespace pixelproof {

/// Taps that clamp to one sample are joined, so these all lie inside the image.
struct alignas(8) TableEntry {
  int first, count;
  double total, reciprocal;
};

/// Calls `put(tap, weight)` for each of an output's taps. A later call for a tap replaces an earlier one.
template <class Int, class Put>
__device__ TableEntry tabulate(const Axis& axis, int output, Put put) {
  const Taps<Int> taps = axis.taps<Int>(output);
  const int first = axis.clamped(taps.first);
  double total = 0;
  double joined = 0;
#pragma unroll 1
  for (Int input = taps.first; input <= taps.last; ++input) {
    const double weight = axis.weight(taps, input);
    joined = input > 0 && input < axis.inputs ? weight : joined + weight;
    put(axis.clamped(input) - first, joined);
    total += weight;
  }
  return {first, axis.clamped(taps.last) - first + 1, total, 1 / total};
}

struct AxisTable {
  TableEntry* entries;
  double* weights;
  int stride;

  [[nodiscard]] __device__ double* weights_of(int output) const { return weights + int64_t{output} * stride; }
};

struct WeightTables {
  AxisTable x, y;
};

/// Queues the kernel. There is one for each plan.
Varying<WeightTables> tabulate_weights(const Resizing& resizing, const std::vector<ImagePlan>& plans,
                                       Context& context);

}  // namespace pixelproof
