// For bytes that shrink, under a filter of any width. A block reads 2,048 bytes of each row once.
//
//     input row    | warp 0 | warp 1 | warp 2 | warp 3 |     each byte goes to the two or four output rows
//     registers      a a a a  a a a a                        that it lies under;
//                    b b b b  b b b b
//     shared       s s s s s s s s s s s s s s s s s s       rows that are complete are then summed along,
//     output         \__o__/ \__o__/ \__o__/                 with a thread to a sample
#pragma once

#include <algorithm>

#include "variants/resize/doubts.cuh"
#include "variants/resize/gather.cuh"
#include "variants/resize/row_stream.cuh"
#include "variants/resize/weight_table.cuh"

namespace pixelproof {

template <class Number>
struct Streaming {
  static constexpr int strip_bytes = 2048;
  static constexpr int words = vector_bytes / sizeof(Number);  ///< Of a row, for each lane.
  static constexpr int warp_bytes = warp_size * words * 4;
  static constexpr int warps = strip_bytes / warp_bytes;
  static constexpr int threads = warps * warp_size;
  static constexpr int slot_bytes = RowStream::slot_bytes(warp_bytes) + vector_bytes;
  static constexpr int most_inputs = 320;  ///< Rows under a tile.
  static constexpr int tallest_tile = 64;
  static constexpr int fours_in_flight = sizeof(Number) == 4 ? 3 : 1;
  static constexpr int rows_together = 8 / sizeof(Number);  ///< They share the weights along them.

  /// Sums and weights go in fours, so a window may pass its end by three pixels.
  struct alignas(vector_bytes) Four {
    Number each[4];
  };

  Streaming(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) : width(problem.out.widest) {
    const int channels = problem.in.plane_channels();
    for (const ImagePlan& plan : plans) {
      const auto& [x, y] = std::pair(plan.x, plan.y);
      if (std::max({x.inputs, x.outputs, y.inputs}) >= 1 << 15 || y.outputs > y.inputs ||
          2 * x.most_taps() * channels > strip_bytes || 2 * y.most_taps() > most_inputs || y.step < y.unit)
        return;
      fours = greater(fours, static_cast<int>(ceil_div<int64_t>(x.most_taps(), 4)));
      if (x.step != 0)
        width = lesser<int64_t>(width, (strip_bytes / channels - x.most_taps() - 6) * x.unit / x.step + 1);
      height = lesser<int64_t>(height, (most_inputs - y.most_taps() - 3) * y.unit / y.step + 1);
    }
    const int most_weight_bytes =
        lesser<int>(40 << 10, most_shared_bytes() - (48 << 10));  // The rest is static.
    width = lesser<int>(width, most_weight_bytes / (fours * sizeof(Four) + sizeof(TableEntry)));
    const int widest =
        std::ranges::max(plans, {}, [](const ImagePlan& plan) { return plan.x.outputs; }).x.outputs;
    width = ceil_div(widest, ceil_div(widest, width));
    fits = RowStream::takes(problem.in);
  }

  /// Launches `kernel(resizing, tiling, fours, rest...)`.
  template <class Kernel, class... Rest>
  void launch_on(Context& context, const ResizeProblem& problem, const std::vector<ImagePlan>& plans,
                 Kernel kernel, Rest... rest) const {
    const Resizing resizing(problem, plans, context);
    fill_padding(resizing, context);
    const std::size_t shared = width * (fours * sizeof(Four) + sizeof(TableEntry));
    const int rows = strip_height(problem.out, width * problem.out.plane_channels(),
                                  resident_blocks(context, kernel, threads, shared), 2, height);
    const Tiling tiling(problem.out, problem.in.planes(), 1, width, lesser(rows, height));
    launch(context, {tiling.blocks(), threads, shared}, kernel, resizing, tiling, fours, rest...);
  }

  /// `active` output rows may share a row of the input. The weights down carry `lift`, and a byte's bits are
  /// read as a `Number`'s. Calls `emit(row, pixel, channel, sum, columns_are_zero, across, down)` for each
  /// sample.
  template <int active, class Emit>
  __device__ static void walk(const Plane& in, const ImagePlan& plan, const PictureTile& tile, int fours,
                              double lift, Emit emit) {
    struct alignas(active * sizeof(Number) % vector_bytes == 0 ? vector_bytes : 8) Down {
      Number weights[active];
    };
    __shared__ uint4 rings[warps][RowStream::depth * slot_bytes / vector_bytes];
    __shared__ Four column_sums[rows_together][row_fours];
    __shared__ Down down[most_inputs];
    __shared__ TableEntry rows[tallest_tile];
    Four* across = dynamic_shared<Four>();
    auto* columns = reinterpret_cast<TableEntry*>(across + fours * tile.width);

    // 1. Start the stream. A centre on a sample has fewer taps than its neighbours', which may reach one
    // further.
    const auto first_of = [](const Axis& axis, int output) {
      return axis.clamped(axis.taps(output).first - 1);
    };
    const auto end_of = [](const Axis& axis, int output) {
      return axis.clamped(axis.taps(output).last + 1) + 1;
    };
    const int left = first_of(plan.x, tile.left) & -4;  // Aligned rows then give whole words.
    const int top = first_of(plan.y, tile.top);
    const int inputs = end_of(plan.y, tile.top + tile.height - 1) - top;
    const int bytes =
        (end_of(plan.x, tile.left + tile.width - 1) - left) * in.channels - warp_rank() * warp_bytes;
    for (int i = lane_rank(); i < RowStream::depth * slot_bytes / vector_bytes; i += warp_size)
      rings[warp_rank()][i] = {};
    for (int i = thread_rank(); i < inputs; i += threads) down[i] = {};
    for (int i = thread_rank(); i < fours * tile.width; i += threads) across[i] = {};
    for (int i = thread_rank(); i < rows_together * row_fours; i += threads)
      column_sums[i / row_fours][i % row_fours] = {};
    __syncthreads();
    const auto source = [&](int k) { return top + k; };
    RowStream stream(in, left * in.channels + warp_rank() * warp_bytes, lesser(bytes, warp_bytes),
                     bytes > 0 ? inputs : 0, reinterpret_cast<uint8_t*>(rings[warp_rank()]), slot_bytes,
                     source);

    // 2. Work out the weights.
#pragma unroll 1
    for (int i = thread_rank(); i < tile.width + tile.height; i += threads) {
      const int y = i - tile.width;
      const Axis& axis = y < 0 ? plan.x : plan.y;
      const int output = y < 0 ? tile.left + i : tile.top + y;
      const int first = axis.clamped(axis.taps(output).first) - top;
      (y < 0 ? columns[i] : rows[y]) = tabulate<int>(axis, output, [&](int tap, double weight) {
        (y < 0 ? across[tap / 4 * tile.width + i].each[tap % 4] : down[first + tap].weights[y % active]) =
            static_cast<Number>(y < 0 ? weight : weight * lift);
      });
    }
    __syncthreads();

    Four sums[active][words] = {};
    const Down* weights_down = held_in_register(down);
#pragma unroll 1
    for (int y = 0, k = 0; y < tile.height; ++y) {
      // 3. Add the rows up to this one's last.
      const int end = rows[y].first + rows[y].count - top;
#pragma unroll 1
      for (; k < end; ++k)
        add_row(stream.ring(), stream.place_of_row(k, source), weights_down[k].weights, sums);
      const int waiting = y % rows_together;
      if (waiting == 0) __syncthreads();  // The last sums may still be in use.
#pragma unroll
      for (int slot = 0; slot < active; ++slot) {
        // Were the slot compared, the compiler would index the sums, and so move them to local memory.
        if ((1 << y % active & 1 << slot) == 0) continue;
#pragma unroll
        for (int i = 0; i < words; ++i)
          column_sums[waiting][(warp_rank() * words + i) * warp_size + lane_rank()] =
              std::exchange(sums[slot][i], {});
      }
      if (waiting + 1 < rows_together && y + 1 < tile.height) continue;
      __syncthreads();

      // 4. Sum along the rows.
#pragma unroll 1
      for (int sample = thread_rank(); sample < tile.width * in.channels; sample += threads) {
        const int pixel = over_channels(sample, in.channels);
        const int channel = sample - pixel * in.channels;
        const TableEntry column = columns[pixel];
        const SumsAlong along(column_sums[0][0].each + (column.first - left) * in.channels + channel,
                              in.channels, across + pixel, tile.width, column.count);
#pragma unroll
        for (int j = 0; j < rows_together; ++j) {
          if (j <= waiting)
            emit(y - waiting + j, pixel, channel, along.sum(j), along.is_zero, column, rows[y - waiting + j]);
        }
      }
    }
    finish_copies();
  }

  int width, height = tallest_tile, fours = 1;
  bool fits = false;

 private:
  static constexpr int row_fours = strip_bytes / 4 + 4;

  /// One sample of each row that waits. Four partial sums each round a quarter as often.
  struct SumsAlong {
    __device__ SumsAlong(const Number* terms, int channels, const Four* weights, int weight_step, int count) {
      if (channels == 3) {
        add<3>(terms, weights, weight_step, count);
      } else if (channels == 1) {
        add<1>(terms, weights, weight_step, count);
      } else {
        channels == 4 ? add<4>(terms, weights, weight_step, count)
                      : add<2>(terms, weights, weight_step, count);
      }
    }

    template <int channels>
    __device__ void add(const Number* terms, const Four* weights, int weight_step, int count) {
#pragma unroll fours_in_flight
      for (; count > 0; count -= 4, weights += weight_step, terms += 4 * channels) {
        const Four four = *weights;
#pragma unroll
        for (int i = 0; i < 4 * rows_together; ++i) {
          const Number term = terms[i / 4 * 4 * row_fours + i % 4 * channels];
          partial[i / 4][i % 4] = add_product(partial[i / 4][i % 4], four.each[i % 4], term);
          is_zero = is_zero && term == 0;
        }
      }
    }

    [[nodiscard]] __device__ Number sum(int row) const {
      return (partial[row][0] + partial[row][1]) + (partial[row][2] + partial[row][3]);
    }

    Number partial[rows_together][4] = {};
    bool is_zero = true;
  };

  template <int active>
  __device__ static void add_row(const uint8_t* ring, int place, const Number (&shared_weights)[active],
                                 Four (&sums)[active][words]) {
    const int skip = place & 3;
    const unsigned* own = reinterpret_cast<const unsigned*>(ring + (place - skip)) + lane_rank();
    unsigned loaded[words];
    Number weights[active];
#pragma unroll
    for (int slot = 0; slot < active; ++slot) weights[slot] = shared_weights[slot];
#pragma unroll
    for (int i = 0; i < words; ++i) loaded[i] = own[i * warp_size];
    if (skip != 0) {
#pragma unroll
      for (int i = 0; i < words; ++i)
        loaded[i] = __funnelshift_r(loaded[i], own[i * warp_size + 1], 8 * skip);
    }
#pragma unroll
    for (int i = 0; i < 4 * words; ++i) {
      const std::conditional_t<sizeof(Number) == 4, unsigned, uint64_t> bits =
          __byte_perm(loaded[i / 4], 0, 0x4440 + i % 4);
#pragma unroll
      for (int slot = 0; slot < active; ++slot) {
        Number& sum = sums[slot][i / 4].each[i % 4];
        sum = add_product(sum, weights[slot], __builtin_bit_cast(Number, bits));
      }
    }
  }
};

}  // namespace pixelproof
