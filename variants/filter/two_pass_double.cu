// Separable weights on any type. A block works on a band of eight rows at a time.
//
//     global    | | | | | | | | | |     a thread sums down one column, for all eight rows;
//     shared    c c c c c c c c c c
//                 \____________/        then along one row, for eight pixels of one channel
//     shared        o o o o o o         and the results leave in whole rows
//
// While no sample, weight or delta is negative, a sum's error is in proportion to it. Otherwise one bound
// serves the band. A sum in doubt is redone along its row, tracking what rounds; and only then from the
// samples.
#include "variants/filter/both_operators.cuh"
#include "variants/filter/double_end.cuh"
#include "variants/filter/ring_sums.cuh"
#include "variants/filter/span.cuh"
#include "variants/filter/warp_redo.cuh"

namespace pixelproof::two_pass_double_filter {
namespace {

constexpr int band_rows = ring_length;
constexpr int warps = usual_threads / warp_size;
constexpr int widest_tile = 2 * usual_threads;

/// Of the weights of one axis, or of a band's samples.
struct Extremes {
  Span span;
  int is_signed = 0;

  [[nodiscard]] __device__ Extremes over_warp() const {
    return {span.over_warp(), __any_sync(all_lanes, is_signed)};
  }
};

/// The block's dynamic shared memory, in this order: weights, column sums, their errors, results.
struct Layout {
  int weights, columns, sum_pitch, result_pitch;

  Layout(const FilterProblem& problem, int tile_width) {
    const Window window = problem.window.common.window;
    const int channels = problem.in.plane_channels();
    weights = window.width + window.height;
    columns = tile_width + (window.width - 1) * channels;
    // Half a warp reads eight rows at two places, which are 8 doubles apart with one channel, or else 1.
    sum_pitch = ceil_div(columns, 16) * 16 + lesser(channels, 2);
    result_pitch = ceil_div(tile_width, 32) * 32 + (channels == 1 ? 1 : 4);
  }

  [[nodiscard]] std::size_t bytes() const {
    return (weights + band_rows * sum_pitch) * sizeof(double) +
           (columns + band_rows * result_pitch) * sizeof(int);
  }
  [[nodiscard]] __device__ double* sums(int row) const {
    return dynamic_shared<double>() + weights + row * sum_pitch;
  }
  /// A column's sums err by less than 2 to this power.
  [[nodiscard]] __device__ int* errors() const { return reinterpret_cast<int*>(sums(band_rows)); }
  [[nodiscard]] __device__ unsigned* results(int row) const {
    return reinterpret_cast<unsigned*>(errors() + columns) + row * result_pitch;
  }
};

constexpr int no_error = -1023;  ///< `power_of_two` makes it 0.
__device__ double power_of_two(int exponent) { return __hiloint2double((1023 + exponent) << 20, 0); }

/// A column's samples, eight at a time, and each eight well before they are needed.
template <class T>
class ColumnStream {
 public:
  __device__ ColumnStream(const Plane& in, const BorderRule& border, int64_t sample, int64_t top, int rows)
      : column_(in, border, sample), top_(top), left_(rows), height_(in.height), mode_(border.mode) {
    load();
  }

  __device__ void advance() {
#pragma unroll
    for (int k = 0; k < band_rows; ++k) now_[k] = next_[k];
    load();
  }
  __device__ T operator[](int k) const { return now_[k]; }

 private:
  __device__ void load() {
    if (left_ <= 0) return;
    if (top_ >= 0 && top_ + band_rows <= height_ && !column_.is_constant()) {
      column_.load_rows(top_, next_, left_);
    } else {
#pragma unroll 1
      for (int k = 0; k < band_rows; ++k) {
#pragma unroll
        for (int i = 1; i < band_rows; ++i) next_[i - 1] = next_[i];
        next_[band_rows - 1] = column_[border_index(top_ + k, height_, mode_)];
      }
    }
    top_ += band_rows, left_ -= band_rows;
  }

  Column<T> column_;
  int64_t top_;
  int left_, height_;
  BorderMode mode_;
  T now_[band_rows]{}, next_[band_rows]{};
};

class Band {
 public:
  __device__ Band(const FilterProblem& problem, const WeightedPlane& plane, const Layout& layout, Tile corner,
                  int outputs)
      : problem_(problem), plane_(plane), layout_(layout), corner_(corner), outputs_(outputs) {}

  /// `down` holds the sum of the weights' magnitudes. Returns the extremes of this thread's samples.
  template <class T>
  [[nodiscard]] __device__ Extremes sum_columns(Span down) const {
    const Window window = plane_.window;
    const int channels = plane_.in.channels;
    const int columns =
        ceil_div(outputs_, ring_length * channels) * ring_length * channels + (window.width - 1) * channels;
    Extremes all;
#pragma unroll 1
    for (int x = thread_rank(); x < columns; x += usual_threads) {
      ColumnStream<T> stream(plane_.in, problem_.border, corner_.x + x - window.anchor_x * channels,
                             corner_.y - window.anchor_y, band_rows + window.height - 1);
      Magnitudes magnitudes;
      int signs = 0;
      double sums[band_rows] = {};
      add_along([&](int j) { return dynamic_shared<double>()[window.width + j]; }, window.height, sums,
                [&] { stream.advance(); },
                [&](int k) -> double {
                  const std::conditional_t<is_float<T>, float, int> sample = stream[k];
                  if constexpr (is_float<T>) magnitudes.add(sample);
                  if constexpr (!std::is_unsigned_v<T>) signs |= __builtin_bit_cast(int, sample);
                  return sample;
                });
#pragma unroll
      for (int row = 0; row < band_rows; ++row) layout_.sums(row)[x] = sums[row];
      const Span samples = is_float<T> ? magnitudes.span() : Span{8 * sizeof(T), 0};
      const int high = samples.high + down.high;
      layout_.errors()[x] = high - (samples.low + down.low) <= 53 ? no_error : high - 53 + 8;
      all = {all.span.with(samples), all.is_signed | (signs < 0 ? 1 : 0)};
    }
    return all;
  }

  /// Puts the results of one item in shared memory, and returns a bit for each that is in doubt.
  [[nodiscard]] __device__ unsigned sum_row(int item, const DoubleDivider& divide, const DoubleEnd& ending,
                                            SumError error) const {
    const int channels = plane_.in.channels;
    const int2 first = place_of(item, 0);
    double values[ring_length];
#pragma unroll
    for (double& value : values)
      value = fma(double{problem_.delta}, static_cast<double>(problem_.divisor), 0.0);
    const double* next = layout_.sums(first.y) + first.x;
    add_along([](int i) { return dynamic_shared<double>()[i]; }, plane_.window.width, values, [] {},
              [&](int /*k*/) { return *std::exchange(next, next + channels); });
    if (problem_.divisor != 1) divide.finite_to_odd(values);
    unsigned samples[ring_length];
    const unsigned doubts = ending.narrow(values, error, samples);
#pragma unroll
    for (int k = 0; k < ring_length; ++k) layout_.results(first.y)[first.x + k * channels] = samples[k];
    return doubts;
  }

  __device__ void store() const {
    static_assert(warps == band_rows);
    if (!has(int2{0, warp_rank()})) return;
    const unsigned* results = layout_.results(warp_rank());
    on_bits_of(problem_.out.type, [&]<class Bits>(Bits) {
      Bits* to = plane_.out.row<Bits>(corner_.y + warp_rank()) + corner_.x;
#pragma unroll 4
      for (int x = lane_rank(); x < outputs_; x += warp_size) to[x] = static_cast<Bits>(results[x]);
    });
  }

  /// Says whether summing the row again settled it.
  [[nodiscard]] __device__ bool redo_row(int2 place) const {
    CheckedSum sum;
#pragma unroll 1
    for (int i = 0, x = place.x; i < plane_.window.width; ++i, x += plane_.in.channels) {
      const double weight = dynamic_shared<double>()[i];
      sum.add_product<true>(weight, layout_.sums(place.y)[x]);
      sum.error = fma(fabs(weight), power_of_two(layout_.errors()[x]), sum.error);
    }
    return FilterEnd(problem_).store_if_sure(sum, plane_.out, corner_.x + place.x, corner_.y + place.y);
  }

  /// Of output k of an item. Neighbouring items are in neighbouring rows.
  [[nodiscard]] __device__ int2 place_of(int item, int k) const {
    const int channels = plane_.in.channels;
    const int group = item / band_rows;
    const int pixels = over_channels(group, channels);
    return {(pixels * ring_length + k) * channels + group - pixels * channels, item % band_rows};
  }
  [[nodiscard]] __device__ bool has(int2 place) const {
    return place.x < outputs_ && corner_.y + place.y < plane_.out.height;
  }

 private:
  const FilterProblem& problem_;
  const WeightedPlane& plane_;
  const Layout& layout_;
  Tile corner_;
  int outputs_;
};

/// Each warp stages some of one axis' weights, and finds the extremes of all. `high` holds their magnitudes'
/// sum.
__device__ Extremes stage_weights(const WeightedPlane& plane, bool is_down) {
  Extremes all;
  double total = 0;
  for (int i = lane_rank(); i < (is_down ? plane.window.height : plane.window.width); i += warp_size) {
    const float weight = is_down ? plane.weight_y(i) : plane.weight_x(i);
    dynamic_shared<double>()[is_down ? plane.window.width + i : i] = weight;
    all = {all.span.with(span_of(weight)), all.is_signed | (weight < 0 ? 1 : 0)};
    total += fabsf(weight);
  }
  total = sum_among(all_lanes, total);
  all.span.high = total == 0 ? Span{}.high : (__double2hiint(total * (1 + 0x1p-40)) >> 20) - 1022;
  return all.over_warp();
}

/// A bit of `doubts` is 8 x round + k, for output k of this thread's item in that round.
__device__ __attribute__((noinline)) void redo(const CarriedProblem& carried, const Tiling& tiling,
                                               const WeightedPlane plane, const Layout layout, Tile corner,
                                               int outputs, unsigned doubts) {
  const Band band(carried.problem, plane, layout, corner, outputs);
  const auto place_of = [&](int lane, int bit) {
    return band.place_of(bit / ring_length * usual_threads + warp_rank() * warp_size + lane,
                         bit % ring_length);
  };
  unsigned unsettled = 0;
  for (; doubts != 0; doubts &= doubts - 1) {
    const int bit = __ffs(static_cast<int>(doubts)) - 1;
    if (const int2 place = place_of(lane_rank(), bit); band.has(place) && !band.redo_row(place))
      unsettled |= 1U << bit;
  }
  for_each_doubt_in_warp(unsettled, [&](int lane, int bit) {
    const auto [x, y] = place_of(lane, bit);
    const double value = redo_in_warp<PixelTypes>(carried, tiling, corner.x + x, corner.y + y);
    if (lane == lane_rank())
      FilterEnd(carried.problem).store(value, value, plane.out, corner.x + x, corner.y + y);
  });
}

__global__ void PIXELPROOF_BOUNDS(usual_threads, 3)
    filter_two_passes(const __grid_constant__ CarriedProblem carried, const __grid_constant__ Tiling tiling,
                      Layout layout, DoubleDivider divide, DoubleEnd ending) {
  __shared__ int extreme_words[2 + warps][3];  // Shared memory takes no type that has an initialiser.
  auto* of_weights = reinterpret_cast<Extremes*>(extreme_words);
  Extremes* of_samples = of_weights + 2;
  const FilterProblem& problem = carried.problem;
  const WeightedPlane plane = carried.plane(tiling);
  if (!plane.checked_by_block(problem)) return;
  if (warp_rank() < 2) {
    const Extremes found = stage_weights(plane, warp_rank() == 1);
    if (lane_rank() == 0) of_weights[warp_rank()] = found;
  }
  __syncthreads();
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const auto outputs = static_cast<int>(lesser<int64_t>(tiling.width(), plane.out.row_samples() - tile.x));
    const auto end = lesser<int64_t>(tile.y + tiling.height(), plane.out.height);
#pragma unroll 1
    for (; tile.y < end; tile.y += band_rows) {
      // 1. Sum down the columns.
      const Band band(problem, plane, layout, tile, outputs);
      Extremes samples;
      on_type(problem.in.type, [&]<class T>(T) { samples = band.sum_columns<T>(of_weights[1].span); });
      samples = samples.over_warp();
      if (lane_rank() == 0) of_samples[warp_rank()] = samples;
      __syncthreads();

      // 2. Bound the error.
      samples = of_samples[lane_rank() % warps].over_warp();
      const Extremes across = of_weights[0];
      const Extremes down = of_weights[1];
      const int roundings = plane.window.width + plane.window.height;
      const double error = error_bound(problem, roundings,
                                       {samples.span.high + across.span.high + down.span.high,
                                        samples.span.low + across.span.low + down.span.low});
      const bool is_signed =
          (samples.is_signed | across.is_signed | down.is_signed) != 0 || problem.delta < 0;
      const double share = is_signed || error == 0 ? 0 : (roundings + 8) * 0x1p-52;

      // 3. Sum along the rows.
      unsigned doubts = 0;
#pragma unroll 1
      for (int item = thread_rank(), bit = 0; band.place_of(item, 0).x < outputs;
           item += usual_threads, bit += ring_length)
        doubts |= band.sum_row(item, divide, ending, {share, is_signed ? divide(error) : 0}) << bit;
      const bool has_doubts = __syncthreads_or(static_cast<int>(doubts)) != 0;

      // 4. Store, and mend.
      band.store();
      if (!has_doubts) continue;
      __syncthreads();
      redo(carried, tiling, plane, layout, tile, outputs, doubts);
      __syncthreads();
    }
  });
}

/// With its halo, a tile has nearly a whole number of columns for each thread.
int tile_width(const FilterProblem& problem) {
  const int channels = problem.in.plane_channels();
  const int step = ring_length * channels;
  const int halo = (problem.window.common.window.width - 1) * channels;
  const int room = (ceil_div(halo, usual_threads) + 1) * usual_threads - halo;
  const int widest = (halo == 0 ? widest_tile : room) / step * step;
  const int64_t row = int64_t{problem.out.widest} * channels;
  return static_cast<int>(ceil_div<int64_t>(ceil_div(row, ceil_div<int64_t>(row, widest)), step) * step);
}

void run(const FilterProblem& problem, Context& context) {
  const int width = tile_width(problem);
  const Layout layout(problem, width);
  const int64_t bands = problem.out.pixels * problem.out.channels / (width * band_rows);
  const int height = bands < 64 * context.multiprocessors() ? band_rows : 4 * band_rows;
  const Tiling tiling = Tiling::of_samples(problem.out, width, height);
  launch(context, {tiling.blocks(), usual_threads, layout.bytes()}, filter_two_passes,
         CarriedProblem(problem, context), tiling, layout, DoubleDivider(problem.divisor),
         DoubleEnd(problem));
}

bool accepts(const FilterProblem& problem) {
  return problem.separable && Layout(problem, tile_width(problem)).bytes() + 256 <= most_shared_bytes();
}

const FilterAndGaussian<accepts, run> registered({
    .name = "two-pass-double",
    .idea = "Columns, then rows, with eight sums in double for each thread, under an error bound.",
    .inputs = "separable weights",
    .takes_f16 = true,
});

}  // namespace
}  // namespace pixelproof::two_pass_double_filter
