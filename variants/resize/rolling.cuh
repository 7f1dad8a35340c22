// For bytes, and filters of up to four taps. A warp walks down a strip, and lane l has its pixels l, 32 + l,
// ...
//
//     shared       . x x . . x x .       the input's rows arrive in a ring;
//     registers      [h]     [h]         each sample's taps along a row are summed once,
//                    [h]     [h]         and wait while the next output rows use them
//     output row      o       o
#pragma once

#include <algorithm>

#include "variants/resize/doubts.cuh"
#include "variants/resize/gather.cuh"
#include "variants/resize/row_stream.cuh"

namespace pixelproof {

/// The most bytes of a row that a strip of this many pixels takes.
inline int rolling_span(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, int pixels,
                        int taps) {
  int64_t most = 0;
  for (const ImagePlan& plan : plans)
    most = greater(most,
                   lesser<int64_t>(ceil_div((pixels - 1) * plan.x.step, plan.x.unit) + taps, plan.x.inputs));
  return static_cast<int>(most) * problem.in.plane_channels();
}

/// 2 or 4; or 0, if the problem does not fit. Sides below 2^15 keep the centres within an `int`.
inline int rolling_taps(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, int pixels) {
  int64_t most = 2;
  int shortest = INT32_MAX;
  for (const ImagePlan& plan : plans) {
    for (const Axis& axis : {plan.x, plan.y}) {
      if (greater(axis.inputs, axis.outputs) >= 1 << 15) return 0;
      most = greater(most, axis.most_taps()), shortest = lesser(shortest, axis.inputs);
    }
  }
  constexpr int widest_span = 5 << 10;
  const int taps = most == 2 ? 2 : 4;
  return most <= taps && shortest >= taps && RowStream::takes(problem.in) &&
                 rolling_span(problem, plans, pixels, taps) <= widest_span
             ? taps
             : 0;
}

/// An output's weights on `taps` inputs in a row, which all lie inside the image.
template <int taps>
struct ShortWindow {
  /// The first input's weight comes at `turn`, and the others follow it round.
  __device__ ShortWindow(const Axis& axis, int output, int turn = 0) : first(first_of(axis, output)) {
    const Taps<int> own = axis.taps(output);
#pragma unroll 1
    for (int input = own.first; input <= own.last; ++input) {
      const double weight = axis.weight(own, input);
      total += weight;
#pragma unroll
      for (int tap = 0; tap < taps; ++tap)
        weights[tap] += axis.clamped(input) == first + ((tap - turn) & (taps - 1)) ? weight : 0;
    }
  }

  __device__ static int first_of(const Axis& axis, int output) {
    return lesser(greater(axis.taps(output).first, 0), axis.inputs - taps);
  }

  int first;
  double weights[taps] = {}, total = 0;
};

/// `Across` and `Down` are made from a `ShortWindow` and its axis, and have `weights`. For each output row,
/// it calls `emit(row, across, down, sums)`, where `sums[tap][pixel x channels + channel]` are those along
/// the window's rows. With a copy of that code for each tap, the sums stay where they are and the weights
/// turn.
template <class Across, class Down, int taps, int channels, int pixels, int copies, class Emit>
__device__ void roll_down(const Plane& in, const ImagePlan& plan, const PictureTile& tile, int slot_bytes,
                          Emit emit) {
  using Number = std::remove_extent_t<decltype(Across::weights)>;
  struct alignas(vector_bytes) Row {
    Down down;
    int first, last;  ///< Its first row in the image, and its last in the stream.
  };
  __shared__ Row all_rows[Doubts::most_rows + 1];
  Row* rows = held_in_register(all_rows);

  // 1. Work out the rows' weights. Windows that lie apart leave rows out of the stream.
  const bool apart = plan.y.step >= taps * plan.y.unit;
  const int top = ShortWindow<taps>::first_of(plan.y, tile.top);
#pragma unroll 1
  for (int y = lane_rank(); y < tile.height; y += warp_size) {
    const int start = apart ? y * taps : ShortWindow<taps>::first_of(plan.y, tile.top + y) - top;
    const ShortWindow<taps> window(plan.y, tile.top + y, copies == taps ? start : 0);
    rows[y] = {Down(window, plan.y), window.first, start + taps - 1};
  }
  if (lane_rank() == 0) rows[tile.height] = {{}, 0, -1};
  __syncwarp();

  // 2. Start the stream, and meanwhile work out the columns' weights.
  const auto source = [&](int k) {
    return apart ? rows[static_cast<unsigned>(k) / taps].first + (k & (taps - 1)) : top + k;
  };
  const int left = ShortWindow<taps>::first_of(plan.x, tile.left);
  const int right = ShortWindow<taps>::first_of(plan.x, tile.left + tile.width - 1) + taps;
  const int count = rows[tile.height - 1].last + 1;
  RowStream stream(in, left * channels, (right - left) * channels, count, dynamic_shared<uint8_t>(),
                   slot_bytes, source);
  Across across[pixels];
  int places[pixels];
#pragma unroll
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const ShortWindow<taps> window(plan.x,
                                   tile.left + lesser(pixel * warp_size + lane_rank(), tile.width - 1));
    across[pixel] = Across(window, plan.x);
    places[pixel] = (window.first - left) * channels;
  }

  // 3. Walk down.
  Number sums[taps][pixels * channels] = {};
  int y = 0;
  int last = rows[0].last;
  for (int k = 0; k < count;) {
#pragma unroll
    for (int copy = 0; copy < copies && k < count; ++copy, ++k) {
      const uint8_t* bytes = stream.row(k, source);
#pragma unroll
      for (int i = 0; i < pixels * channels; ++i) {
        const uint8_t* own = bytes + places[i / channels] + i % channels;
        Number sum = across[i / channels].weights[0] * from_bits<Number>(own[0]);
#pragma unroll
        for (int tap = 1; tap < taps; ++tap) {
          sum = add_product(sum, across[i / channels].weights[tap], from_bits<Number>(own[tap * channels]));
          if (copies != taps) sums[tap - 1][i] = sums[tap][i];
        }
        sums[copies == taps ? copy : taps - 1][i] = sum;
      }
#pragma unroll 1
      for (; last == k; last = rows[++y].last) emit(y, across, rows[y].down, sums);
    }
  }
}

__device__ __attribute__((noinline)) inline void redo_apart(const Resizing& resizing, int plane,
                                                            PictureTile tile, Doubts doubts) {
  const Plane in = resizing.problem.in.plane(plane);
  doubts.for_each<1>(tile.width * in.channels, [&](bool has_one, int row, int sample) {
    if (has_one) resample(resizing, tile.place(in, row, sample));
  });
}

/// Launches `kernel(resizing, tiling, slot_bytes, rest...)` on strips of at most `tallest` rows.
template <class Kernel, class... Rest>
void launch_rolling(Context& context, const ResizeProblem& problem, const std::vector<ImagePlan>& plans,
                    Kernel kernel, int pixels, int tallest, Rest... rest) {
  const Resizing resizing(problem, plans, context);
  fill_padding(resizing, context);
  const int slot =
      RowStream::slot_bytes(rolling_span(problem, plans, pixels, rolling_taps(problem, plans, pixels)));
  const std::size_t shared = RowStream::depth * slot;
  const int height = strip_height(problem.out, pixels * problem.out.plane_channels(),
                                  resident_blocks(context, kernel, warp_size, shared), 4, tallest);
  const Tiling tiling(problem.out, problem.in.planes(), 1, pixels, lesser(height, tallest));
  launch(context, {tiling.blocks(), warp_size, shared}, kernel, resizing, tiling, slot, rest...);
}

}  // namespace pixelproof
