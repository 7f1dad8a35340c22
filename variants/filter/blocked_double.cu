// A tile is staged as doubles, and a thread keeps a column of eight sums, so most taps cost one FMA. One
// error bound serves the whole tile. It loses, to the speed of `tiled`, where windows sum to zero in a tile
// whose sums may round.
#include "variants/filter/double_end.cuh"
#include "variants/filter/ring_sums.cuh"
#include "variants/filter/span.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof::blocked_double_filter {
namespace {

constexpr int tile_width = 128;
constexpr int tile_height = 32;
constexpr int stack = ring_length;  ///< Rows that a thread loads, or sums, at once.

/// A block's weights and samples, in shared memory.
class DoubleTile {
 public:
  __device__ DoubleTile(const FilterProblem& problem, const WeightedPlane& plane)
      : problem_(problem), plane_(plane), halo_((plane.window.width - 1) * plane.in.channels) {}

  /// Returns the tile's `error_bound`.
  __device__ double stage(Tile tile, int outputs, int rows) const {
    constexpr int warps = usual_threads / warp_size;
    __shared__ int span_words[2][warps][2];  // Shared memory takes no type that has an initialiser.
    auto& spans = reinterpret_cast<Span(&)[2][warps]>(span_words);
    __syncthreads();  // The last tile may still be in use.
    Span of_samples;
    on_type(problem_.in.type, [&]<class T>(T) { of_samples = stage_samples<T>(tile, outputs, rows); });
    const Span of_weights = stage_weights();
    if (lane_rank() == 0) spans[0][warp_rank()] = of_samples, spans[1][warp_rank()] = of_weights;
    __syncthreads();
    const int warp = lane_rank() % (usual_threads / warp_size);
    return error_bound(problem_, plane_.area(), spans[0][warp].over_warp(), spans[1][warp].over_warp());
  }

  /// Adds the windows of the outputs from (x, y) down.
  __device__ void add_windows(int x, int y, double (&sums)[stack]) const {
    const double* weight = weights();
#pragma unroll 1
    for (int i = 0; i < plane_.window.width; ++i) {
      const double* next = sample(x + i * plane_.in.channels, y);
      add_along([&](int /*j*/) { return *weight++; }, plane_.window.height, sums, [] {},
                [&](int /*k*/) { return *std::exchange(next, next + pitch()); });
    }
  }

  /// One output, by a sum that tracks its own error, and if that leaves doubt too, by an exact one.
  __device__ void redo(const FilterEnd& end, Tile tile, int x, int y) const {
    CheckedSum checked;
    for_each_tap(x, y, [&](double weight, double value) { checked.add_product<true>(weight, value); });
    if (end.store_if_sure(checked, plane_.out, tile.x + x, tile.y + y)) return;
    ExactSum exact;
    for_each_tap(x, y, [&](double weight, double value) { exact.add_product(weight, value); });
    end.store_exact(exact, plane_.out, tile.x + x, tile.y + y);
  }

 private:
  /// Column by column.
  __device__ static double* weights() { return dynamic_shared<double>(); }
  [[nodiscard]] __device__ int pitch() const { return tile_width + halo_; }
  [[nodiscard]] __device__ double* sample(int x, int y) const {
    return weights() + (plane_.area() + y * pitch() + x);
  }

  template <class Visit>
  __device__ void for_each_tap(int x, int y, Visit visit) const {
    const double* weight = weights();
#pragma unroll 1
    for (int i = 0; i < plane_.window.width; ++i) {
#pragma unroll 1
      for (int j = 0; j < plane_.window.height; ++j)
        visit(*weight++, *sample(x + i * plane_.in.channels, y + j));
    }
  }

  [[nodiscard]] __device__ Span stage_weights() const {
    Span span;
    for (int tap = thread_rank(); tap < plane_.area(); tap += usual_threads) {
      const float weight = plane_.weight(tap / plane_.window.height, tap % plane_.window.height);
      weights()[tap] = weight;
      span = span.with(span_of(weight));
    }
    return span.over_warp();
  }

  template <class T>
  __device__ Span stage_samples(Tile tile, int outputs, int output_rows) const {
    const Plane& in = plane_.in;
    const int columns = outputs + halo_;
    const int rows = ceil_div(output_rows, stack) * stack + plane_.window.height - 1;
    Magnitudes magnitudes;
    for (int item = thread_rank(); item < columns * ceil_div(rows, stack); item += usual_threads) {
      const int x = item % columns;
      const int y = item / columns * stack;
      const Column<T> column(in, problem_.border, tile.x + x - plane_.window.anchor_x * in.channels);
      const int64_t top = tile.y + y - plane_.window.anchor_y;
      const auto put = [&](int row, T value) {
        *sample(x, y + row) = value;
        if constexpr (is_float<T>) magnitudes.add(value);
      };
      if (top >= 0 && top + stack <= in.height && !column.is_constant()) {
        T values[stack];
        column.load_rows(top, values);
#pragma unroll
        for (int row = 0; row < stack; ++row) {
          if (y + row < rows) put(row, values[row]);
        }
        continue;
      }
#pragma unroll 1
      for (int row = 0; row < lesser(stack, rows - y); ++row)
        put(row, column[border_index(top + row, in.height, problem_.border.mode)]);
    }
    if (!is_float<T>) return {8 * sizeof(T), 0};
    return magnitudes.span().over_warp();
  }

  const FilterProblem& problem_;
  const WeightedPlane& plane_;
  int halo_;
};

__global__ void PIXELPROOF_BOUNDS(usual_threads, 4)
    filter_blocked(FilterProblem problem, Tiling tiling, FilterEnd end, DoubleEnd ending,
                   DoubleDivider divide) {
  const WeightedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const DoubleTile staged(problem, plane);
  const double shift = fma(static_cast<double>(problem.delta), static_cast<double>(problem.divisor), 0.0);
  const int x = thread_rank() % tile_width;
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const auto outputs = static_cast<int>(lesser<int64_t>(tile_width, plane.out.row_samples() - tile.x));
    const auto rows = static_cast<int>(lesser<int64_t>(tile_height, plane.out.height - tile.y));
    const double reach = divide(staged.stage(tile, outputs, rows));
    for (int y = thread_rank() / tile_width * stack; y < rows && x < outputs;
         y += usual_threads / tile_width * stack) {
      double values[stack];
#pragma unroll
      for (double& value : values) value = shift;
      staged.add_windows(x, y, values);
      if (problem.divisor != 1) divide.finite_to_odd(values);
      const unsigned wanted = (1U << lesser(rows - y, stack)) - 1;
      unsigned samples[stack];
      unsigned doubts = ending.narrow(values, {.reach = reach}, samples) & wanted;
      ending.store_column(samples, wanted,
                          plane.out.row<std::byte>(tile.y + y) + (tile.x + x) * size_of(problem.out.type),
                          plane.out.pitch);
      for (; doubts != 0; doubts &= doubts - 1)
        staged.redo(end, tile, x, y + __ffs(static_cast<int>(doubts)) - 1);
    }
  });
}

std::size_t shared_bytes(const FilterProblem& problem) {
  const Window window = problem.window.common.window;
  const int columns = tile_width + (window.width - 1) * problem.in.plane_channels();
  return sizeof(double) * (window.width * window.height + columns * (tile_height + window.height - 1));
}

void run(const FilterProblem& problem, Context& context) {
  const Tiling tiling = Tiling::of_samples(problem.out, tile_width, tile_height);
  launch(context, {tiling.blocks(), usual_threads, shared_bytes(problem)}, filter_blocked,
         with_device_weights(problem, context), tiling, FilterEnd(problem), DoubleEnd(problem),
         DoubleDivider(problem.divisor));
}

const Registration blocked_double(Variant<FilterProblem>{
    .info = {.name = "blocked-double",
             .idea = "Eight sums in double for each thread, under one error bound for the tile.",
             .inputs = "windows of up to about 35 x 35, or 21 x 21 with four channels",
             .takes_f16 = true},
    .accepts =
        [](const FilterProblem& problem) { return shared_bytes(problem) <= most_shared_bytes() - 1024; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::blocked_double_filter
