// For a height that shrinks, under a filter of any width. A block reads its span of each row once.
//
//     input row    | warp 0 | warp 1 | warp 2 | warp 3 |     each sample goes to the two or four output rows
//     registers      a a a a  a a a a                        that it lies under;
//                    b b b b  b b b b
//     shared       s s s s s s s s s s s s s s s s s s       rows that are complete are then summed along,
//     output         \__o__/ \__o__/ \__o__/                 four at a time
#pragma once

#include "variants/resize/doubts.cuh"
#include "variants/resize/gather.cuh"
#include "variants/resize/stream_layout.cuh"
#include "variants/resize/weight_table.cuh"

namespace pixelproof {

/// A lane's sums down its columns, for each of the `active` output rows that may share a row of the input.
template <class Shape, int active>
class ActiveSums {
 public:
  using T = Shape::Sample;
  using Number = Shape::Number;
  using Weights = Several<Number, active>;

  /// An unsigned sample's bits, as a `Number`'s, are the sample times its least value. That spares a slow
  /// conversion, and the weights carry this much of it back.
  static constexpr double lift = !std::is_unsigned_v<T> ? 1 : (sizeof(Number) == 4 ? 0x1p64 : 0x1p880);

  __device__ explicit ActiveSums(const ImagePlan& plan) : may_round_(8 * sizeof(T) + plan.column_bits > 53) {
#pragma unroll
    for (unsigned& finest : finest_) finest = SampleSizes<T>::nothing_fine;
  }

  /// A weight of +0 is outside its window, which a NaN must not reach.
  __device__ void add_row(const uint8_t* ring, int place, Weights weights) {
    const int skip = sizeof(T) == 4 ? 0 : place & 3;
    const unsigned* own = reinterpret_cast<const unsigned*>(ring + (place - skip)) + lane_rank();
    unsigned loaded[words];
#pragma unroll
    for (int i = 0; i < words; ++i) loaded[i] = own[i * warp_size];
    if (skip != 0) {
#pragma unroll
      for (int i = 0; i < words; ++i)
        loaded[i] = __funnelshift_r(loaded[i], own[i * warp_size + 1], 8 * skip);
    }
#pragma unroll
    for (int i = 0; i < columns; ++i) {
      const unsigned word = loaded[i / per_word];
      const unsigned bits =
          sizeof(T) == 1 ? __byte_perm(word, 0, 0x4440 + i % 4) : word >> 16 * (i % per_word);
      const Number value = number_of(from_bits<T>(bits));
      const unsigned magnitude = SampleSizes<T>::of(from_bits<T>(bits));
      SampleSizes<T>::refine(finest_[i], magnitude);
#pragma unroll
      for (int slot = 0; slot < active; ++slot) {
        if constexpr (SampleSizes<T>::are_measured) {
          if (__double2hiint(weights.each[slot]) == 0) continue;
          largest_[slot][i] = max(largest_[slot][i], magnitude);
        }
        if (may_cancel && i % per_word == 0) largest_[slot][i] |= word;
        Number& sum = sums_[slot][i / per_word].each[i % per_word];
        sum = add_product(sum, weights.each[slot], value);
      }
    }
  }

  /// Moves one slot's sums to a row of the block's, and the high halves of floats' magnitudes beside them.
  __device__ void hand_over(int which, Number* row, std::uint16_t* magnitudes) {
#pragma unroll
    for (int slot = 0; slot < active; ++slot) {
      // Were the slot compared, the compiler would index the sums, and so move them to local memory.
      if ((1 << which & 1 << slot) == 0) continue;
#pragma unroll
      for (int i = columns - 1; i >= 0 && may_cancel; --i) {
        Number& sum = sums_[slot][i / per_word].each[i % per_word];
        const unsigned bits = largest_[slot][i & -per_word] >> 32 / per_word * (i % per_word);
        if (may_round_ && static_cast<BitsOf<T>>(bits) != 0 && sum == 0)
          sum = std::numeric_limits<Number>::min();
        largest_[slot][i] = 0;
      }
#pragma unroll
      for (int i = 0; i < words; ++i)
        *reinterpret_cast<Word*>(row + column_of(i * per_word)) = std::exchange(sums_[slot][i], {});
#pragma unroll
      for (int i = 0; i < columns && SampleSizes<T>::are_measured; ++i)
        magnitudes[column_of(i) * rows_together] = (std::exchange(largest_[slot][i], 0) + 0xffff) >> 16;
    }
  }

  /// Over the warp's columns, among the block's first `count`.
  [[nodiscard]] __device__ unsigned finest(int count) const {
    unsigned least = ~0U;
#pragma unroll
    for (int i = 0; i < columns; ++i) least = column_of(i) < count ? min(least, finest_[i]) : least;
    return least_among(all_lanes, least);
  }

 private:
  static constexpr int words = Shape::words;
  static constexpr int per_word = 4 / sizeof(T);
  static constexpr int columns = words * per_word;
  /// Of narrow whole numbers, a sum of 0 must be exact. Only a cubic's may round to 0, and is then moved off
  /// it.
  static constexpr bool may_cancel = !SampleSizes<T>::are_measured && active == 4 && sizeof(Number) == 8;
  using Word = Several<Number, per_word>;

  __device__ static int column_of(int i) {
    return ((warp_rank() * words + i / per_word) * warp_size + lane_rank()) * per_word + i % per_word;
  }

  __device__ static Number number_of(T sample) {
    if constexpr (std::is_unsigned_v<T>) {
      return __builtin_bit_cast(Number, std::conditional_t < sizeof(Number) == 4, unsigned,
                                uint64_t > {sample});
    } else {
      return sample;
    }
  }

  bool may_round_;
  Word sums_[active][words] = {};
  unsigned largest_[active][columns] = {}, finest_[columns];
};

/// Calls `along(shared, top)` once the sums of rows `top` to `top` + 3 are in shared memory; past the tile,
/// they are 0. With `may_give_up`, it stops once the doubts overflow. The rows' reciprocals carry `scale`.
template <class Shape, int active, class Along>
__device__ void stream_down(const Plane& in, const ImagePlan& plan, const PictureTile& tile,
                            const StreamLayout& layout, double scale, bool may_give_up, Along along) {
  using T = Shape::Sample;
  using Number = Shape::Number;
  using Sums = ActiveSums<Shape, active>;
  constexpr int group = Shape::group;
  const StreamMemory<Shape> shared(layout);
  auto* down = reinterpret_cast<Sums::Weights*>(shared.down);
  const int threads = static_cast<int>(blockDim.x);

  // 1. Start the stream.
  const int left = plan.x.clamped(plan.x.taps(tile.left).first) & -4;  // Aligned rows then give whole words.
  const int top = plan.y.clamped(plan.y.taps(tile.top).first);
  const int inputs = plan.y.clamped(plan.y.taps(tile.top + tile.height - 1).last) + 1 - top;
  const int columns = (plan.x.clamped(plan.x.taps(tile.left + tile.width - 1).last) + 1 - left) * in.channels;
  const int before = warp_rank() * Shape::warp_bytes;
  const int bytes = lesser<int>(columns * sizeof(T) - before, Shape::warp_bytes);
  const auto source = [&](int k) { return top + k; };
  typename Shape::Stream stream(in, sizeof(T), left * in.channels * sizeof(T) + before, bytes,
                                bytes > 0 ? inputs : 0, shared.rings + warp_rank() * Shape::ring_bytes,
                                Shape::slot_bytes, source);

  // 2. Work out the weights.
  for (int i = thread_rank(); i < inputs; i += threads) down[i] = {};
  if (thread_rank() == 0) *shared.finest = SampleSizes<T>::nothing_fine;
  __syncthreads();
#pragma unroll 1
  for (int i = thread_rank(); i < tile.width + tile.height; i += threads) {
    const int y = i - tile.width;
    const Axis axis = y < 0 ? plan.x : plan.y;
    const int output = y < 0 ? tile.left + i : tile.top + y;
    const int first = axis.clamped(axis.taps(output).first) - (y < 0 ? left : top);
    const int lead = y < 0 ? first % group : 0;
    Number* weights = y < 0 ? shared.across[i].each : down[first].each + y % active;
    const int step = y < 0 ? tile.width * group : active * group;
    const int near_step = y < 0 ? 1 : active;
    const auto place = [&](unsigned tap) { return weights + tap / group * step + tap % group * near_step; };
    bool reads_every_tap = true;
    const TableEntry entry = tabulate<int>(axis, output, [&](int tap, double weight) {
      if (is_float<T> && weight == 0) reads_every_tap = false, weight = -0.0;
      *place(lead + tap) = static_cast<Number>(y < 0 ? weight : weight * Sums::lift);
    });
#pragma unroll
    for (int spare = 0; spare < group - 1; ++spare) {
      if (spare < lead) *place(spare) = 0;
      if (y < 0 && spare < (-(lead + entry.count) & (group - 1))) *place(lead + entry.count + spare) = 0;
    }
    shared.totals[i] = entry.total;
    (y < 0 ? shared.columns[i] : shared.rows[y]) = {
        static_cast<Number>(entry.reciprocal * (y < 0 ? 1 : scale)), static_cast<std::int16_t>(first - lead),
        static_cast<std::uint16_t>(y < 0 ? ceil_div(lead + entry.count, group) : entry.count),
        reads_every_tap};
  }
  if (thread_rank() < rows_together) shared.rows[tile.height + thread_rank()] = {};
  __syncthreads();

  Sums sums(plan);
#pragma unroll 1
  for (int y = 0, k = 0; y < tile.height || y % rows_together != 0; ++y) {
    // 3. Add the rows up to this one's last.
    const int end = shared.rows[y].first + shared.rows[y].count;
#pragma unroll 1
    for (; k < end; ++k) sums.add_row(stream.ring(), stream.place_of_row(k, source), down[k]);
    const int waiting = y % rows_together;
    if (waiting == 0) {
      __syncthreads();  // The last sums may still be in use.
      if (may_give_up && Doubts::overflowed()) break;
    }
    sums.hand_over(y % active, shared.sums + waiting * layout.pitch, shared.magnitudes + waiting);
    if (waiting + 1 < rows_together) continue;

    // 4. Sum along the rows.
    if constexpr (is_float<T>) {
      const unsigned finest = sums.finest(columns);
      if (lane_rank() == 0) atomicMin(shared.finest, finest);
    }
    __syncthreads();
    along(shared, y - waiting);
  }
  finish_copies();
}

}  // namespace pixelproof
