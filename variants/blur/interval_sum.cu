// Small windows of floats, each summed by itself, so that no sample spoils a window that does not hold it.
//
//     thread   0 1 2 3 ...
//              | | | |       each sums its column of 8 or 16 windows, rounding down and also up
//              [=====]       then the columns beside it, from shared memory
//
// Most often the two sums are equal, and so exact. Otherwise the exact sum lies strictly between them, which
// settles it unless a tie does too. Such windows are summed again, in limbs that never round.
#include "variants/blur/limb_strip.cuh"
#include "variants/blur/strip.cuh"

namespace pixelproof::interval_sum_blur {
namespace {

constexpr int largest_side = widest_limb_window;
constexpr int most_behind = largest_side - 1;
constexpr int tallest_tile = 64;  ///< A bit for each row.
constexpr int most_columns = 160;
constexpr int resident_threads = 640;
/// A column has room for two sets of sums. Its odd length spreads the columns over the banks.
constexpr int column_vectors = 2 * vectors_per_step + 1;

/// A sum has over twice the digits of its samples, so it holds a tie times the area with bits to spare.
template <class T>
using SumOf = std::conditional_t<std::is_same_v<T, float>, double, float>;
template <class T>
constexpr int step_of = rows_per_step<SumOf<T>>;

__device__ float add_down(float a, float b) { return __fadd_rd(a, b); }
__device__ float add_up(float a, float b) { return __fadd_ru(a, b); }
__device__ double add_down(double a, double b) { return __dadd_rd(a, b); }
__device__ double add_up(double a, double b) { return __dadd_ru(a, b); }

/// If one sum never rounds then neither does the other, so they are equal or both miss the exact sum.
template <class Sum>
struct Interval {
  Sum low, high;

  __device__ Interval operator+(Interval other) const {
    return {add_down(low, other.low), add_up(high, other.high)};
  }
};

/// The sums of a thread's step.
template <class Sum>
struct Intervals {
  Sum low[rows_per_step<Sum>], high[rows_per_step<Sum>];
};

/// A step's rows of a column, after those that a window can reach back to.
template <class T>
using Samples = T[most_behind + step_of<T>];

/// The columns of the windows that end in a step. Neighbours share their middle rows.
template <int height, class T, class Sum>
__device__ void sum_columns(const Samples<T>& samples, Intervals<Sum>& columns) {
  constexpr int group = height >= 4 ? 4 : lesser(height, 2);
#pragma unroll
  for (int first = 0; first < step_of<T>; first += group) {
    const auto row = [&](int j) {
      const Sum sample = static_cast<float>(samples[largest_side - height + first + j]);
      return Interval<Sum>{sample, sample};
    };
    Interval<Sum> sums[group];
    Interval<Sum> upper = row(height - 1);
#pragma unroll
    for (int j = height - 1; j >= 0; --j) {
      if (j < height - 1) upper = upper + row(j);
      if (j < group) sums[j] = upper;
    }
    Interval<Sum> lower{};
#pragma unroll
    for (int j = 1; j < group; ++j) {
      lower = j == 1 ? row(height) : lower + row(height + j - 1);
      sums[j] = sums[j] + lower;
    }
#pragma unroll
    for (int j = 0; j < group; ++j)
      columns.low[first + j] = sums[j].low, columns.high[first + j] = sums[j].high;
  }
}

template <class T, int least = 1, int most = largest_side>
__device__ void sum_columns_of(int height, const Samples<T>& samples, Intervals<SumOf<T>>& columns) {
  if constexpr (least == most) {
    sum_columns<least, T>(samples, columns);
  } else if (constexpr int middle = (least + most) / 2; height <= middle) {
    sum_columns_of<T, least, middle>(height, samples, columns);
  } else {
    sum_columns_of<T, middle + 1, most>(height, samples, columns);
  }
}

/// Turns a thread's column sums into its window sums.
template <class Sum>
class RowSummer {
 public:
  __device__ RowSummer(const WindowedPlane& plane, bool has_output)
      : stride_(plane.in.channels * column_vectors), end_(has_output ? plane.window.width * stride_ : 0) {}

  /// The whole block calls this. Steps take turns with the two sets of sums, which saves a barrier. But if
  /// any column was rounded, or any thread `wants_both`, it takes both sets and returns true. A barrier must
  /// then follow.
  __device__ bool operator()(Intervals<Sum>& sums, bool wants_both) {
    const auto add_to_low = [&](int row, Sum sum) { sums.low[row] = add_down(sums.low[row], sum); };
    const auto add_to_high = [&](int row, Sum sum) { sums.high[row] = add_up(sums.high[row], sum); };
    SumVector<Sum>* lows = own_ + turn_;
    turn_ ^= vectors_per_step;
    write_sums(lows, sums.low);
#pragma unroll
    for (int row = 0; row < rows_per_step<Sum>; ++row) wants_both |= sums.low[row] < sums.high[row];
    if (__syncthreads_or(wants_both) == 0) {
#pragma unroll 1
      for (int at = stride_; at < end_; at += stride_)
        read_sums(lows + at, [&](int row, Sum sum) { add_to_low(row, sum), add_to_high(row, sum); });
      return false;
    }
    SumVector<Sum>* highs = own_ + turn_;
    write_sums(highs, sums.high);
    __syncthreads();
#pragma unroll 1
    for (int at = stride_; at < end_; at += stride_)
      read_sums(lows + at, add_to_low), read_sums(highs + at, add_to_high);
    return true;
  }

 private:
  SumVector<Sum>* own_ = held_in_register(dynamic_shared<SumVector<Sum>>()) + thread_rank() * column_vectors;
  int stride_, end_, turn_ = 0;
};

/// If `is_open`, an even end of an interval becomes the odd number inside it. No tie times the area is odd,
/// so none is crossed. A zero may become a NaN.
template <class Sum>
__device__ Sum closed(Sum end, bool is_low, bool is_open) {
  using Bits = std::conditional_t<sizeof(Sum) == 4, unsigned, uint64_t>;
  const auto bits = __builtin_bit_cast(Bits, end);
  const unsigned odd = is_open ? 1 : 0;
  const auto sign = static_cast<unsigned>(bits >> (8 * sizeof(Sum) - 1));
  return __builtin_bit_cast(Sum, (bits - ((is_low ? sign : ~sign) & odd)) | odd);
}

/// A sum that is not a tie times the area misses that by an ULP. So its mean misses the tie by over half of
/// its own, which one Newton step does not lose.
template <class Sum>
struct NewtonDivider {
  Sum area, reciprocal = 1 / area;

  __device__ Sum operator()(Sum sum) const {
    const Sum estimate = sum * reciprocal;
    return fma(fma(-estimate, area, sum), reciprocal, estimate);
  }
};

/// Returns a bit for each mean that is in doubt.
template <class T, class Sum, int step>
__device__ unsigned find_means(const Intervals<Sum>& sums, const NewtonDivider<Sum>& divide,
                               T (&means)[step]) {
  // A NaN, if any sum is not finite.
  Sum widths = 0;
#pragma unroll
  for (int row = 0; row < step; ++row) widths += sums.high[row] - sums.low[row];
  if (widths == 0) {
#pragma unroll
    for (int row = 0; row < step; ++row) means[row] = static_cast<T>(divide(sums.low[row]));
    return 0;
  }
  unsigned doubts = 0;
#pragma unroll
  for (int row = 0; row < step; ++row) {
    const bool is_open = sums.low[row] < sums.high[row];
    means[row] = static_cast<T>(divide(closed(sums.low[row], true, is_open)));
    if (!same_bits(means[row], static_cast<T>(divide(closed(sums.high[row], false, is_open)))))
      doubts |= 1U << row;
  }
  if (!isnan(widths)) return doubts;
#pragma unroll
  for (int row = 0; row < step; ++row) {
    if (isfinite(sums.low[row])) continue;
    means[row] = isnan(sums.low[row]) ? canonical_nan<T>() : static_cast<T>(sums.low[row]);
    doubts &= ~(1U << row);
  }
  return doubts;
}

/// The whole block calls this. `own_rows` has a bit for each of this thread's outputs that is in doubt.
template <class T>
__device__ __attribute__((noinline)) void sum_exactly(const BlurProblem& problem, const Tiling& tiling,
                                                      Tile tile, uint64_t own_rows) {
  const WindowedPlane plane(problem, tiling);
  const int outputs = outputs_of(plane, tiling, tile);
  auto* doubts = dynamic_shared<uint64_t>();
  doubts[thread_rank()] = own_rows;
  __shared__ const T* sources[tallest_tile + largest_side];
#pragma unroll 1
  for (int y = thread_rank(); y < tallest_tile + largest_side; y += static_cast<int>(blockDim.x)) {
    const int source = border_index(tile.y + y - plane.window.anchor_y, plane.in.height, problem.border.mode);
    sources[y] = source == outside ? nullptr : plane.in.row<T>(source);
  }
  __syncthreads();
  const int channels = plane.in.channels;
  const int pixels = warp_size + 1 - plane.window.width;
  // A part is one channel of so many pixels. There are more parts than warps, so each warp takes an equal run
  // of all their rows.
  const int height = rows_of(plane, tiling, tile);
  const int all_rows = ceil_div(outputs, pixels * channels) * channels * height;
  const int share = ceil_div(all_rows, static_cast<int>(blockDim.x) / warp_size);
  const int end = lesser((warp_rank() + 1) * share, all_rows);
#pragma unroll 1
  for (int next = warp_rank() * share; next < end;) {
    const int part = next / height;
    const int top = next - part * height;
    const int count = lesser(end - next, height - top);
    next += count;
    const int across = over_channels(part, channels);
    const int own = (across * pixels + lane_rank()) * channels + part - across * channels;
    const bool has_output = lane_rank() < pixels && own < outputs;
    const uint64_t run = ~uint64_t{0} >> (tallest_tile - count) << top;
    const uint64_t rows = joined_by_shuffles(all_lanes, has_output ? doubts[own] & run : 0,
                                             [](uint64_t a, uint64_t b) { return a | b; });
    if (rows != 0) walk_limbs(plane, problem.border, {tile.x + own, tile.y}, has_output, rows, sources);
  }
  __syncthreads();
}

/// A barrier. Says whether more than a quarter of the warps' rows have a doubt, which makes it quicker to sum
/// all exactly.
__device__ bool are_many(unsigned doubts, int step) {
  const unsigned rows = joined_by_shuffles(all_lanes, doubts, [](unsigned a, unsigned b) { return a | b; });
  return 4 * __syncthreads_count(static_cast<int>(rows >> lane_rank() & 1)) * warp_size >
         step * static_cast<int>(blockDim.x);
}

template <class T>
__global__ void PIXELPROOF_BOUNDS(most_columns, resident_threads / most_columns)
    blur_intervals(const __grid_constant__ BlurProblem problem, const __grid_constant__ Tiling tiling) {
  using Sum = SumOf<T>;
  constexpr int step = step_of<T>;
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const int behind = plane.window.height - 1;
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const int rows = rows_of(plane, tiling, tile);
    const bool has_output = thread_rank() < outputs_of(plane, tiling, tile);
    const StripColumn<T> column(plane, problem.border, {tile.x + thread_rank(), tile.y}, rows);
    Samples<T> samples;
    column.read_rows(0, behind + step, [&](auto reader) {
      auto next = reader(0);
#pragma unroll
      for (int i = 0; i < most_behind + step; ++i) samples[i] = i >= most_behind - behind ? next() : T{};
    });
    T* to = plane.out.row<T>(tile.y) + tile.x + thread_rank();
    const NewtonDivider<Sum> divide{static_cast<Sum>(plane.area())};
    RowSummer<Sum> sum_rows(plane, has_output);
    uint64_t doubts = 0;
    unsigned unsure = 0;  // In the last step.
#pragma unroll 1
    for (int y = 0; y < rows; y += step, to = moved(to, step * plane.out.pitch)) {
      // 1. Sum down the column, and start the next step's loads.
      Intervals<Sum> sums;
      sum_columns_of<T>(plane.window.height, samples, sums);
#pragma unroll
      for (int i = 0; i < most_behind; ++i) samples[i] = samples[step + i];
      if (const int first = y + step + behind; y + step < rows) {
        column.read_rows(first, first + step, [&](auto reader) {
          auto next = reader(first);
#pragma unroll
          for (int i = 0; i < step; ++i) samples[most_behind + i] = next();
        });
      }
      // 2. Sum along the row.
      const bool needs_barrier = sum_rows(sums, unsure != 0);
      // 3. Divide and store.
      if (has_output) {
        T means[step];
        unsure = find_means(sums, divide, means);
        store_rows(to, plane.out.pitch, means, rows - y);
      }
      if (unsure != 0) doubts |= uint64_t{unsure} << y;
      if (needs_barrier && are_many(unsure, step)) {
        doubts |= ~uint64_t{0} << y << step;
        break;
      }
    }
    doubts &= ~uint64_t{0} >> (tallest_tile - rows);
    // 4. Settle the doubts.
    if (__syncthreads_or(doubts != 0) != 0) sum_exactly<T>(problem, tiling, tile, doubts);
  });
}

void run(const BlurProblem& problem, Context& context) {
  const auto [columns, outputs, cost] = strip_width(problem, problem.in.plane_channels(), most_columns,
                                                    resident_threads, [](int) { return 1.0; });
  const std::size_t shared = std::size_t{vector_bytes} * column_vectors * columns;
  with_type_among(FloatTypes{}, problem.in.type, [&]<class T>(T) {
    constexpr int step = step_of<T>;
    const int height =
        strip_height(problem.out, outputs, resident_blocks(context, blur_intervals<T>, columns, shared), step,
                     tallest_tile);
    const Tiling tiling =
        Tiling::of_samples(problem.out, outputs, lesser(ceil_div(height, step) * step, tallest_tile));
    launch(context, {tiling.blocks(), static_cast<unsigned>(columns), shared}, blur_intervals<T>, problem,
           tiling);
  });
}

const Registration interval_sum(Variant<BlurProblem>{
    .info =
        {.name = "interval-sum",
         .idea =
             "Each window is summed in wider floats, rounding down and also up; only a tie between the two "
             "needs more.",
         .inputs = "f32 and f16, with a window of up to 9 x 9",
         .takes_f16 = true},
    .accepts =
        [](const BlurProblem& problem) {
          const Window window = problem.window.common;
          return is_floating(problem.in.type) && greater(window.width, window.height) <= largest_side;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::interval_sum_blur
