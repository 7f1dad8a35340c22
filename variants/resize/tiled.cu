// A block has four rows of outputs. It sums down the columns under them, and then along those sums.
//
//     input     | | | | | | | | | | | |     1. two warps to an output row, and a vector of columns to a lane
//     shared    s s s s s s s s s s s s        up to 1,024 column sums at a time, in doubles
//     output      \_o_/ \_o_/ \_o_/         2. a thread to an output
//
// The cost grows with the input, however wide the filter. Where the weights' and the samples' bits together
// fit a double, nothing rounds; otherwise an error bound settles nearly every output, and the warp redoes the
// rest.
#include "variants/common/groups.cuh"
#include "variants/resize/gather.cuh"
#include "variants/resize/weight_table.cuh"

namespace pixelproof::tiled_resize {
namespace {

constexpr int tile_rows = 4;
constexpr int row_threads = usual_threads / tile_rows;

template <class T>
constexpr int group = sizeof(T) == 1 ? 8 : 4;

/// A float's sum comes with its binades, which leaves room for fewer.
template <class T>
constexpr int chunk_columns = is_float<T> ? 768 : 1024;

/// Two spare places after every eight keep a warp's stores in different banks, and four after a row its
/// loads.
__host__ __device__ constexpr int padded(int column) { return column + (column >> 3) * 2; }

template <class T>
struct ColumnSums {
  static constexpr int pitch = padded(chunk_columns<T>) + 4;

  alignas(vector_bytes) double sums[tile_rows][pitch];
  Binades binades[is_float<T> ? tile_rows : 1][is_float<T> ? pitch : 1];
};

/// An unsigned sample's bits, as a double's, are the sample x 2^-1074. That spares a slow conversion.
template <class T>
constexpr bool is_read_as_bits = std::is_unsigned_v<T>;

template <class T>
class ColumnGroup {
 public:
  __device__ void add(const Group<T, group<T>>& samples, double weight) {
    if constexpr (is_read_as_bits<T>) weight *= 0x1p880;
#pragma unroll
    for (int i = 0; i < group<T>; ++i) {
      if constexpr (is_read_as_bits<T>) {
        sums_[i] = fma(weight, __hiloint2double(0, samples[i]), sums_[i]);
      } else {
        sums_[i] = fma(weight, static_cast<double>(samples[i]), sums_[i]);
      }
      if constexpr (is_float<T>) binades_[i].add(Binades::of(samples[i]));
    }
  }

  __device__ void store(ColumnSums<T>& shared, int row, int column) const {
    constexpr double scale = is_read_as_bits<T> ? 0x1p194 : 1;
#pragma unroll
    for (int i = 0; i < group<T>; i += 2)
      *reinterpret_cast<double2*>(&shared.sums[row][padded(column) + i]) = {sums_[i] * scale,
                                                                            sums_[i + 1] * scale};
#pragma unroll
    for (int i = 0; i < group<T> && is_float<T>; ++i) shared.binades[row][padded(column) + i] = binades_[i];
  }

 private:
  double sums_[group<T>] = {};
  Binades binades_[group<T>] = {};
};

/// This thread's share of the sums of columns `first` to `end` - 1, for output row `y`.
template <class T>
__device__ void sum_columns(const Plane& in, bool aligned, const AxisTable& table, int y, int64_t first,
                            int64_t end, ColumnSums<T>& shared) {
  using Samples = Group<T, group<T>>;
  const TableEntry taps = table.entries[y];
  const double* weights = table.weights_of(y);
  for (int column = thread_rank() % row_threads * group<T>; first + column < end;
       column += row_threads * group<T>) {
    const auto present = static_cast<int>(lesser<int64_t>(in.row_samples() - first - column, group<T>));
    const auto* top = reinterpret_cast<const std::byte*>(in.row<T>(taps.first) + first + column);
    const auto next = [&] { return reinterpret_cast<const T*>(std::exchange(top, top + in.pitch)); };
    ColumnGroup<T> sums;
    int j = 0;
    const auto add_rows = [&]<int count>(std::integral_constant<int, count>) {
#pragma unroll 1
      for (; aligned && present == group<T> && j + count <= taps.count; j += count) {
        Samples rows[count];
#pragma unroll
        for (Samples& row : rows) row = Samples::load_aligned(next());
#pragma unroll
        for (int k = 0; k < count; ++k) sums.add(rows[k], __ldg(weights + j + k));
      }
    };
    add_rows(std::integral_constant<int, 4>{});
    add_rows(std::integral_constant<int, 2>{});
#pragma unroll 1
    for (; j < taps.count; ++j) sums.add(Samples::load(next(), present), __ldg(weights + j));
    sums.store(shared, thread_rank() / row_threads, column);
  }
}

/// An output's sum, over one chunk of columns or several.
template <class T>
class RowSum {
 public:
  /// The output's first tap is `column` of the chunk, which has `columns`.
  __device__ void add(const ColumnSums<T>& shared, int row, const double* weights, int taps, int64_t column,
                      int step, int columns) {
    const auto skipped =
        static_cast<int>(column < 0 ? lesser<int64_t>(ceil_div<int64_t>(-column, step), taps) : 0);
    if (skipped == taps || column >= columns) return;
    auto at = static_cast<int>(column + int64_t{skipped} * step);
    const int end = at + int64_t{taps - skipped - 1} * step < columns
                        ? taps
                        : skipped + ceil_div(greater(columns - at, 0), step);
#pragma unroll 4
    for (int i = skipped; i < end; ++i, at += step) {
      const double term = shared.sums[row][padded(at)];
      sum_ = fma(__ldg(weights + i), term, sum_);
      if constexpr (is_float<T>) {
        binades_.add(shared.binades[row][padded(at)]);
      } else {
        any_bits_ |= __double2hiint(term);
      }
    }
  }

  [[nodiscard]] __device__ WeightedMean mean(const ImagePlan& plan, const TableEntry& across,
                                             const TableEntry& down) const {
    constexpr int digits = is_float<T> ? std::numeric_limits<T>::digits : 8 * sizeof(T);
    double error = 0;
    if constexpr (is_float<T>) {
      error = binades_.error_of_mean(plan, digits);
    } else {
      error = plan.error_of_whole_mean(digits, any_bits_ == 0);
    }
    return {sum_, across.total * down.total, across.reciprocal * down.reciprocal, error};
  }

 private:
  double sum_ = 0;
  Binades binades_{};
  int any_bits_ = 0;
};

/// Few taps are sooner gathered by each lane alone.
__device__ void redo_doubts(const Resizing& resizing, bool in_doubt, OutputPlace place, bool together) {
  if (together) return resample_in_turn(resizing, in_doubt, place);
  if (in_doubt) resample(resizing, place);
}

template <class T>
__device__ void resize_tiles(const Resizing& resizing, const Tiling& tiling,
                             const Varying<WeightTables>& all_tables) {
  ColumnSums<T>& shared = *dynamic_shared<ColumnSums<T>>();
  const Plane in = resizing.problem.in.plane(tiling.plane());
  const ImageRecord whole = resizing.problem.out.image(in.image);
  const ImagePlan& plan = resizing.plan(in.image);
  const WeightTables tables = all_tables.of(in.image);
  // In a reduction, neighbouring outputs' taps would share banks, so neighbouring lanes take other rows.
  const bool by_rows = plan.x.step > 2 * plan.x.unit;
  const int row = by_rows ? thread_rank() % tile_rows : thread_rank() / row_threads;
  const int own = by_rows ? thread_rank() / tile_rows : thread_rank() % row_threads;
  tiling.for_each(whole.width, whole.height, [&](Tile tile) {
    if (tile.x >= plan.x.outputs || tile.y >= plan.y.outputs) return;
    const auto left = static_cast<int>(tile.x);
    const auto top = static_cast<int>(tile.y);
    const int pixels = lesser(tiling.width(), plan.x.outputs - left);
    const int rows = lesser(tile_rows, plan.y.outputs - top);
    // A centre on a sample has fewer taps than its neighbours', which may so reach one further.
    const TableEntry last = tables.x.entries[left + pixels - 1];
    const int64_t end = lesser<int64_t>(int64_t{last.first} + last.count + 1, in.width) * in.channels;
    RowSum<T> sum;
    for (int64_t first = int64_t{greater(tables.x.entries[left].first - 1, 0)} * in.channels & -group<T>;
         first < end; first += chunk_columns<T>) {
      const auto columns = static_cast<int>(lesser<int64_t>(end - first, chunk_columns<T>));
      const bool is_last = first + columns == end;

      // 1. Down the columns.
      __syncthreads();  // The last sums may still be in use.
      if (thread_rank() / row_threads < rows)
        sum_columns<T>(in, resizing.problem.in.alignment >= group<T> * static_cast<int>(sizeof(T)), tables.y,
                       top + thread_rank() / row_threads, first, first + columns, shared);
      __syncthreads();

      // 2. Along the rows. A tile of several chunks is one pixel wide, so a thread's sum lasts through them.
      for (int sample = own; sample - own < pixels * in.channels; sample += row_threads) {
        const int pixel = over_channels(sample, in.channels);
        const int channel = sample - pixel * in.channels;
        const OutputPlace place{in.image, left + pixel, top + row, in.first_channel + channel};
        bool in_doubt = false;
        if (pixel < pixels && row < rows) {
          const TableEntry across = tables.x.entries[place.x];
          sum.add(shared, row, tables.x.weights_of(place.x), across.count,
                  int64_t{across.first} * in.channels + channel - first, in.channels, columns);
          if (!is_last) continue;
          in_doubt = !resizing.store_if_sure(
              std::exchange(sum, {}).mean(plan, across, tables.y.entries[place.y]), place.channel,
              resizing.picture(in.image).at(place.x, place.y, place.channel));
        }
        if (is_last) redo_doubts(resizing, in_doubt, place, plan.x.most_taps() > 8);
      }
    }
  });
}

__global__ void PIXELPROOF_BOUNDS(usual_threads, 4)
    resize_tiled(const __grid_constant__ Resizing resizing, Tiling tiling, Varying<WeightTables> tables) {
  fill_padding(resizing);
  on_type(resizing.problem.in.type, [&]<class T>(T) { resize_tiles<T>(resizing, tiling, tables); });
}

/// The most outputs of a row whose taps fit one chunk, with the two spare pixels and the aligning.
template <class T>
int widest_tile(const Axis& axis, int channels) {
  const int64_t spare = (chunk_columns<T> - group<T>) / channels - axis.most_taps() - 3;
  const int64_t fitting = spare < 0 ? 1 : (axis.step == 0 ? INT32_MAX : spare * axis.unit / axis.step + 1);
  return static_cast<int>(lesser<int64_t>(fitting, 1024 / channels));
}

void run(const ResizeProblem& problem, Context& context) {
  const std::vector<ImagePlan> plans = plans_of(problem);
  const Resizing resizing(problem, plans, context);
  const Varying<WeightTables> tables = tabulate_weights(resizing, plans, context);
  with_type(problem.in.type, [&]<class T>(T) {
    int width = problem.out.widest;
    for (const ImagePlan& plan : plans)
      width = lesser(width, widest_tile<T>(plan.x, problem.in.plane_channels()));
    const Tiling tiling(problem.out, problem.in.planes(), 1, width, tile_rows);
    launch(context, {tiling.blocks(), usual_threads, sizeof(ColumnSums<T>)}, resize_tiled, resizing, tiling,
           tables);
  });
}

const Registration tiled(Variant<ResizeProblem>{
    .info =
        {.name = "tiled",
         .idea =
             "Tables of weights; a block sums down the columns into shared memory, and then along the rows.",
         .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::tiled_resize
