// Short separable weights that smooth. A block walks down a strip, and a thread has one column of it.
//
//     shared      s s s s s       a thread sums along eight rows at a time;
//                   \ | /
//     registers       h           those sums, and 8 or 16 before them,
//                     h -> o      give eight outputs
//
// While no sample is negative, a sum's error is in proportion to it, and otherwise to the largest sample
// nearby. It loses where many results are ties, as short binary weights make them, or whole numbers that must
// be truncated: a thread redoes each by itself.
#include <numeric>
#include <utility>

#include "variants/common/row_bands.cuh"
#include "variants/filter/both_operators.cuh"
#include "variants/filter/carried.cuh"

namespace pixelproof::rolling_double_filter {
namespace {

constexpr int group = 8;
constexpr int longest = 2 * group + 1;

struct RollingPlan {
  CarriedProblem carried;
  double across[longest];
  double up[longest];  ///< From the last row to the first, and over the divisor.
  double share;        ///< A sum's error, as a share of its terms' magnitudes.
  double reach;        ///< Likewise, of the largest sample.
};

template <class T>
using Bands = RowBands<usual_threads, BitsOf<T>>;

__host__ __device__ int halo_of(const FilterProblem& problem) {
  return (problem.window.common.window.width - 1) * problem.in.plane_channels();
}

/// What bounds the error of sums over some samples.
struct Extremes {
  float largest = 0;  ///< Of the magnitudes that are not NaN.
  int signs = 0;

  template <class T>
  __device__ double pass(T given) {
    const std::conditional_t<is_float<T>, float, int> sample = given;
    largest = is_float<T> ? fmaxf(largest, fabsf(sample)) : static_cast<float>(uint64_t{1} << 8 * sizeof(T));
    if constexpr (!std::is_unsigned_v<T>) signs |= __builtin_bit_cast(int, sample);
    return sample;
  }

  [[nodiscard]] __device__ Extremes with(Extremes other) const {
    return {fmaxf(largest, other.largest), signs | other.signs};
  }
};

/// A thread's sums along its last rows, the oldest first.
template <int kept_groups>
class RowSums {
 public:
  /// `first(row)` is the window's first sample in each of the next rows.
  template <class T, class First>
  __device__ void add_group(const RollingPlan& plan, int channels, First first) {
#pragma unroll
    for (int i = 0; i < kept_groups * group; ++i) sums_[i] = sums_[i + group];
#pragma unroll
    for (int i = 0; i < kept_groups; ++i) extremes_[i] = extremes_[i + 1];
    double* fresh = sums_ + kept_groups * group;
    Extremes& extremes = extremes_[kept_groups] = {};
    const T* rows[group];
#pragma unroll
    for (int row = 0; row < group; ++row) rows[row] = first(row), fresh[row] = 0;
#pragma unroll 1
    for (int i = 0; i < plan.carried.problem.window.common.window.width; ++i) {
#pragma unroll
      for (int row = 0; row < group; ++row)
        fresh[row] = fma(plan.across[i], extremes.pass(rows[row][i * channels]), fresh[row]);
    }
  }

  /// Of the windows that end in the last group's rows.
  __device__ void sum_down(const RollingPlan& plan, double (&values)[group]) const {
#pragma unroll
    for (int up = 0; up <= kept_groups * group; ++up) {
      if (up > 0 && up == plan.carried.problem.window.common.window.height) break;
#pragma unroll
      for (int row = 0; row < group; ++row)
        values[row] = fma(plan.up[up], sums_[kept_groups * group + row - up], up == 0 ? 0 : values[row]);
    }
  }

  [[nodiscard]] __device__ Extremes extremes() const {
    return extremes_[0].with(extremes_[1]).with(extremes_[kept_groups]);
  }

 private:
  double sums_[(kept_groups + 1) * group]{};
  Extremes extremes_[kept_groups + 1];
};

/// One output, by sums that track their own errors, and if those leave doubt too, by an exact one.
template <class T>
__device__ __attribute__((noinline)) void redo(const CarriedProblem& carried, const Tiling& tiling,
                                               int64_t sample, int64_t y) {
  const FilterProblem& problem = carried.problem;
  const WeightedPlane plane = carried.plane(tiling);
  CheckedSum column;
  CheckedSum whole;
  plane.for_each_tap<T>(problem.border, sample, y, [&](T value, int i, int j) {
    column.add_product<true>(plane.weight_y(j), value);
    if (j + 1 < plane.window.height) return;
    whole.add_product<true>(plane.weight_x(i), column.sum);
    whole.error = fma(double{plane.weight_x(i)}, std::exchange(column, {}).error, whole.error);
  });
  if (!FilterEnd(problem).store_if_sure(whole, plane.out, sample, y))
    store_exact_window<T>(problem, plane, sample, y);
}

/// The usual case in half the instructions: no value is in doubt, or is NaN.
__device__ bool store_if_all_are_plain(const double (&values)[group], double share, double reach,
                                       std::byte* to, int64_t pitch) {
  unsigned differences = 0;
  float total = 0;
#pragma unroll
  for (int row = 0; row < group; ++row, to += pitch) {
    const auto low = static_cast<float>(fma(values[row], 1 - share, -reach));
    differences |= bits_of(low) ^ bits_of(static_cast<float>(fma(values[row], 1 + share, reach)));
    total += *reinterpret_cast<float*>(to) = low;
  }
  return differences == 0 && !isnan(total);
}

/// Stores the values whose bits are `wanted`, and returns a bit for each that is in doubt.
template <class Out>
__device__ unsigned store(const RollingPlan& plan, const double (&values)[group], Extremes extremes,
                          unsigned wanted, std::byte* to, int64_t pitch) {
  const double reach = extremes.signs < 0 ? plan.reach * extremes.largest : 0;
  if constexpr (std::is_same_v<Out, float>) {
    if (wanted == (1U << group) - 1 && store_if_all_are_plain(values, plan.share, reach, to, pitch)) return 0;
  }
  Out samples[group];
  const unsigned doubts = narrow_checked(values, plan.share, reach, plan.carried.problem.rounding, samples);
#pragma unroll
  for (int row = 0; row < group; ++row, to += pitch) {
    if ((wanted >> row & 1) != 0) *reinterpret_cast<Out*>(to) = samples[row];
  }
  return doubts & wanted;
}

template <class T, int kept_groups>
__global__ void PIXELPROOF_BOUNDS(usual_threads, 2)
    filter_columns(const __grid_constant__ RollingPlan plan, const __grid_constant__ Tiling tiling) {
  constexpr int bytes = sizeof(T);
  const FilterProblem& problem = plan.carried.problem;
  const Window window = problem.window.common.window;
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  const int readable = (usual_threads + halo_of(problem)) * bytes;
  uint4* ring_vectors = held_in_register(dynamic_shared<uint4>());
  auto* ring = reinterpret_cast<uint8_t*>(ring_vectors);
  for (int i = thread_rank(); i < Bands<T>::ring_bytes(readable) / vector_bytes; i += usual_threads)
    ring_vectors[i] = {};

  tiling.for_each(out.row_samples(), out.height, [&](Tile tile) {
    const auto outputs = static_cast<int>(lesser<int64_t>(usual_threads, out.row_samples() - tile.x));
    const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), out.height - tile.y));
    __syncthreads();
    Bands<T> bands(in, problem.border,
                   {(tile.x - window.anchor_x * in.channels) * bytes, tile.y - window.anchor_y},
                   (outputs + halo_of(problem)) * bytes, rows + window.height - 1, readable, ring);
    RowSums<kept_groups> sums;
    std::byte* to =
        out.row<std::byte>(tile.y + 1 - window.height) + (tile.x + thread_rank()) * size_of(problem.out.type);
#pragma unroll 1
    for (int top = 0, y = 1 - window.height; y < rows; top += group, y += group, to += group * out.pitch) {
      const int band = top / Bands<T>::rows;
      if (top % Bands<T>::rows == 0) bands.advance(band);
      if (thread_rank() >= outputs) continue;
      sums.template add_group<T>(plan, in.channels, [&](int row) {
        return reinterpret_cast<const T*>(ring + bands.place(band, top % Bands<T>::rows + row)) +
               thread_rank();
      });
      if (y + group <= 0) continue;
      double values[group];
      sums.sum_down(plan, values);
      const unsigned wanted = ((1U << lesser(rows - y, group)) - 1) & ~0U << greater(-y, 0);
      unsigned doubts = 0;
      on_type(problem.out.type, [&]<class Out>(Out) {
        doubts = store<Out>(plan, values, sums.extremes(), wanted, to, out.pitch);
      });
#pragma unroll 1
      for (; doubts != 0; doubts &= doubts - 1)
        redo<T>(plan.carried, tiling, tile.x + thread_rank(),
                tile.y + y + __ffs(static_cast<int>(doubts)) - 1);
    }
  });
}

using Inputs = Types<Type::u8, Type::u16, Type::s16, Type::f32, Type::f16>;

void run(const FilterProblem& problem, Context& context) {
  const Weights& weights = *problem.on_host;
  const Window window = weights.window;
  RollingPlan plan{.carried = {problem, context}, .share = (window.width + window.height + 8) * 0x1p-52};
  std::copy_n(weights.values, window.width, plan.across);
  for (int up = 0; up < window.height; ++up)
    plan.up[up] = double{weights.values[window.width + window.height - 1 - up]} / problem.divisor;
  plan.reach =
      plan.share * std::reduce(plan.across, plan.across + longest) * std::reduce(plan.up, plan.up + longest);

  with_type_among(Inputs{}, problem.in.type, [&]<class T>(T) {
    const auto kernel = window.height <= group + 1 ? filter_columns<T, 1> : filter_columns<T, 2>;
    constexpr int band = Bands<T>::rows;
    const std::size_t shared = Bands<T>::ring_bytes((usual_threads + halo_of(problem)) * sizeof(T));
    const int rows = strip_height(problem.out, usual_threads,
                                  resident_blocks(context, kernel, usual_threads, shared), band, 256);
    const int above = window.height - 1;
    const Tiling tiling =
        Tiling::of_samples(problem.out, usual_threads, ceil_div(rows + above, group) * group - above);
    launch(context, {tiling.blocks(), usual_threads, shared}, kernel, plan, tiling);
  });
}

bool accepts(const FilterProblem& problem) {
  if (!problem.separable || problem.window.varies || problem.in.type == Type::s32 || problem.delta != 0)
    return false;
  const Window window = problem.on_host->window;
  const std::size_t shared =
      Bands<float>::ring_bytes((usual_threads + halo_of(problem)) * size_of(problem.in.type));
  return greater(window.width, window.height) <= longest &&
         shared + Bands<float>::table_bytes() + 256 <= most_shared_bytes() &&
         std::ranges::min(std::span(problem.on_host->values, problem.count_of(window))) >= 0;
}

const FilterAndGaussian<accepts, run> registered({
    .name = "rolling-double",
    .idea =
        "A thread walks down one column, and keeps its sums along the rows in doubles, under an error bound.",
    .inputs = "any type but s32, with one set of separable host weights of up to 17 a side that are not "
              "negative; no delta",
    .aim = {{"delta", ""}},
    .takes_f16 = true,
});

}  // namespace
}  // namespace pixelproof::rolling_double_filter
