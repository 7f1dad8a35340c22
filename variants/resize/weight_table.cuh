// Every output's weights along each axis, worked out once by a kernel of their own.
#pragma once

#include "variants/resize/resizing.cuh"

namespace pixelproof {

/// Taps that clamp to one sample are joined, so these all lie inside the image.
struct alignas(8) TableEntry {
  int first, count;
  double total, reciprocal;
};

/// Calls `put(tap, weight)` for each of an output's taps.
template <class Int, class Put>
__device__ TableEntry tabulate(const Axis& axis, int output, Put put) {
  const Taps<Int> taps = axis.taps<Int>(output);
  const int first = axis.clamped(taps.first);
  const int last = axis.clamped(taps.last);
  double total = 0;
  const auto put_joined = [&](int tap, Int from, Int to) {
    double joined = 0;
#pragma unroll 1
    for (Int input = from; input <= to; ++input) joined += axis.weight(taps, input);
    put(tap, joined), total += joined;
  };
  put_joined(0, taps.first, first == last ? taps.last : first);
#pragma unroll 1
  for (int input = first + 1; input < last; ++input) {
    const double weight = axis.weight<Int>(taps, input);
    put(input - first, weight), total += weight;
  }
  if (first != last) put_joined(last - first, last, taps.last);
  return {first, last - first + 1, total, __drcp_rn(total)};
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
