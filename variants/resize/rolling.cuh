// For filters of up to four taps. A warp walks down a strip, and lane l has its columns l, 32 + l, ...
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
#include "variants/resize/short_window.cuh"

namespace pixelproof {

/// A window that is read in whole words ends up to this many bytes late.
constexpr int word_overreach = 6;

/// The most bytes of a row that a strip of this many pixels takes.
inline int rolling_span(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, int pixels,
                        int taps) {
  int64_t most = 0;
  for (const ImagePlan& plan : plans)
    most = greater(most,
                   lesser<int64_t>(ceil_div((pixels - 1) * plan.x.step, plan.x.unit) + taps, plan.x.inputs));
  return static_cast<int>(most) * problem.in.plane_channels() * size_of(problem.in.type);
}

/// 2 or 4; or 0, if the problem does not fit.
inline int rolling_taps(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, int pixels) {
  if (!PictureTiling::takes(problem, plans)) return 0;
  int64_t most = 2;
  int shortest = INT32_MAX;
  for (const ImagePlan& plan : plans) {
    most = std::max({most, plan.x.most_taps(), plan.y.most_taps()});
    shortest = std::min({shortest, plan.x.inputs, plan.y.inputs});
  }
  constexpr int widest_span = 5 << 10;
  const int taps = most == 2 ? 2 : 4;
  return most <= taps && shortest >= taps && has_short_pitches(problem.in) &&
                 rolling_span(problem, plans, pixels, taps) <= widest_span
             ? taps
             : 0;
}

/// A lane's pixels of a strip of bytes. `Across` is made from a `ShortWindow` and its axis, and has
/// `weights`.
template <class Across, int taps, int channels, int pixels>
struct ByteColumns {
  using Number = std::remove_extent_t<decltype(Across::weights)>;
  static constexpr int sample_bytes = 1;
  static constexpr int tallest = Doubts::most_rows;

  __device__ void start(const Axis& axis, const PictureTile& tile, int left) {
#pragma unroll
    for (int pixel = 0; pixel < pixels; ++pixel) {
      const ShortWindow<taps> window(axis,
                                     tile.left + lesser(pixel * warp_size + lane_rank(), tile.width - 1));
      across[pixel] = Across(window, axis);
      places[pixel] = (window.first - left) * channels;
    }
  }

  __device__ void add_row(const uint8_t* ring, int place, int slot) {
#pragma unroll
    for (int i = 0; i < pixels * channels; ++i) {
      const uint8_t* own = ring + place + places[i / channels] + i % channels;
      Number sum = across[i / channels].weights[0] * from_bits<Number>(own[0]);
#pragma unroll
      for (int tap = 1; tap < taps; ++tap)
        sum = add_product(sum, across[i / channels].weights[tap], from_bits<Number>(own[tap * channels]));
      sums[slot][i] = sum;
    }
  }

  Across across[pixels];
  int places[pixels];
  Number sums[taps][pixels * channels] = {};
};

template <class Down>
struct alignas(vector_bytes) OutputRow {
  Down down;
  int first, last;  ///< Its first row in the image, and its last in the stream.
};

/// A kernel's walks share them.
template <class Down, int count>
__device__ OutputRow<Down>* output_rows() {
  __shared__ OutputRow<Down> rows[count];
  return rows;
}

/// Gives `columns` each row of the input, to sum along into one of its `taps` slots, and calls `emit(row,
/// down)` for each output row. `Down` is made from a `ShortWindow` and its axis. The sums stay in their
/// slots, and its weights turn. The loop's code has one copy, or one for each slot. With `may_give_up`, it
/// stops once the doubts overflow.
template <class Down, int taps, int copies, bool may_give_up = false, class Columns, class Emit>
__device__ void roll_down(const Plane& in, const ImagePlan& plan, const PictureTile& tile, int slot_bytes,
                          Columns& columns, Emit emit) {
  OutputRow<Down>* rows = held_in_register(output_rows<Down, Columns::tallest + 1>());
  const Axis& across = plan.x;
  const Axis& down = plan.y;

  // 1. Work out the rows' weights. Windows that lie apart leave rows out of the stream.
  const bool apart = down.step >= taps * down.unit;
  const int top = ShortWindow<taps>::first_of(down, tile.top);
#pragma unroll 1
  for (int y = lane_rank(); y < tile.height; y += warp_size) {
    ShortWindow<taps> window(down, tile.top + y);
    const int start = apart ? y * taps : window.first - top;
    window.turn(start);
    rows[y] = {Down(window, down), window.first, start + taps - 1};
  }
  if (lane_rank() == 0) rows[tile.height] = {{}, 0, -1};
  __syncwarp();

  // 2. Start the stream, and meanwhile work out the columns' weights.
  const auto source = [&](int k) {
    return apart ? rows[static_cast<unsigned>(k) / taps].first + (k & (taps - 1)) : top + k;
  };
  const int left = ShortWindow<taps>::first_of(across, tile.left);
  const int right = ShortWindow<taps>::first_of(across, tile.left + tile.width - 1) + taps;
  const int count = rows[tile.height - 1].last + 1;
  const int pixel_bytes = in.channels * Columns::sample_bytes;
  RowStream<> stream(in, Columns::sample_bytes, left * pixel_bytes, (right - left) * pixel_bytes, count,
                     dynamic_shared<uint8_t>(), slot_bytes, source);
  columns.start(across, tile, left);

  // 3. Walk down.
  int y = 0;
  int last = rows[0].last;
#pragma unroll 1
  for (int k = 0; k < count;) {
#pragma unroll
    for (int copy = 0; copy < copies && k < count; ++copy, ++k) {
      const int place = stream.place_of_row(k, source);
#pragma unroll
      for (int slot = 0; slot < taps; ++slot) {
        // Were the slot compared, the compiler would index the sums, and so move them to local memory.
        if (copies == taps ? slot == copy : (1 << (k & (taps - 1)) & 1 << slot) != 0)
          columns.add_row(stream.ring(), place, slot);
      }
#pragma unroll 1
      for (; last == k; last = rows[++y].last) emit(y, rows[y].down);
    }
    if constexpr (may_give_up) {
      const bool is_lost = Doubts::overflowed();
      __syncwarp();
      if (is_lost) return finish_copies();
    }
  }
}

/// Bytes are summed in one double first, which settles nearly all.
template <int taps>
__device__ bool settle_bytes(const Resizing& resizing, const Plane& in, OutputPlace place) {
  const ImagePlan& plan = resizing.plan(place.image);
  const ShortWindow<taps> across(plan.x, place.x);
  const ShortWindow<taps> down(plan.y, place.y);
  double sum = 0;
#pragma unroll
  for (int j = 0; j < taps; ++j) {
    const uint8_t* row =
        in.row<uint8_t>(down.first + j) + across.first * in.channels + place.channel - in.first_channel;
    double along = 0;
#pragma unroll
    for (int i = 0; i < taps; ++i) along = fma(across.weights[i], double{1} * row[i * in.channels], along);
    sum = fma(down.weights[j], along, sum);
  }
  const double total = across.total * down.total;
  return resizing.store_if_sure({sum, total, __drcp_rn(total), plan.error_of_whole_mean(8, false)},
                                place.channel,
                                resizing.picture(place.image).at(place.x, place.y, place.channel));
}

/// `byte_taps` is 0 if the walk was already in doubles.
template <int byte_taps = 0>
__device__ __attribute__((noinline)) void redo_apart(const Resizing& resizing, int plane, PictureTile tile,
                                                     Doubts doubts) {
  const Plane in = resizing.problem.in.plane(plane);
  doubts.for_each<1>(tile.width * in.channels, [&](bool has_one, int row, int sample) {
    const OutputPlace place = tile.place(in, row, sample);
    if constexpr (byte_taps != 0) has_one = has_one && !settle_bytes<byte_taps>(resizing, in, place);
    if (has_one) resample(resizing, place);
  });
}

/// Launches `kernel(resizing, tiling, slot_bytes, rest...)` on strips of at most `tallest` rows.
template <class Kernel, class... Rest>
void launch_rolling(Context& context, const ResizeProblem& problem, const std::vector<ImagePlan>& plans,
                    Kernel kernel, int pixels, int tallest, Rest... rest) {
  const Resizing resizing(problem, plans, context);
  const int slot = RowStream<>::slot_bytes(
      rolling_span(problem, plans, pixels, rolling_taps(problem, plans, pixels)) + word_overreach);
  const std::size_t shared = RowStream<>::depth * slot;
  const Batch out = covered_by_pictures(problem, plans);
  const int height = strip_height(out, pixels * out.plane_channels(),
                                  resident_blocks(context, kernel, warp_size, shared), 2, tallest);
  const PictureTiling tiling(out.planes(), out.widest, out.tallest, pixels, lesser(height, tallest));
  launch(context, {tiling.blocks(), warp_size, shared}, kernel, resizing, tiling, slot, rest...);
}

}  // namespace pixelproof
