// Short windows on any type. A block walks down a strip, eight rows at a time, and a thread has one column.
//
//     global        s             a thread loads its column, and converts each sample once;
//     shared    d d d d d         the threads to its left weigh it too:
//                 \ | /
//     registers     o             eight outputs are complete,
//                   o             and 8 or 16 below them wait for the next rows
//
// While no term is negative, a sum's error is in proportion to it, and otherwise to the largest sample that
// its thread has lately met. There is none if the weights and the samples have few enough bits. It loses
// where many results are ties among sums that may round.
#include "variants/filter/both_operators.cuh"
#include "variants/filter/column_feed.cuh"
#include "variants/filter/double_end.cuh"
#include "variants/filter/rolling_sums.cuh"
#include "variants/filter/span.cuh"
#include "variants/filter/warp_redo.cuh"

namespace pixelproof::rolling_double_filter {
namespace {

constexpr int most_groups = 32;  ///< Of a tile.
constexpr int widest_halo = 2 * warp_size;

struct RollingPlan {
  FilterProblem problem;  ///< With the window filled in, but no device weights.
  int sample_bytes;
  DoubleEnd end;
  RollingWeights weights;
  bool is_floating;
  bool is_whole;  ///< From integers of up to 16 bits to integers, so that one reach serves all.
  double whole_reach;
};

/// One group of rows.
struct Staged {
  StagedSamples samples;
  unsigned
      exponents[(most_threads + widest_halo) / warp_size];  ///< Of each warp's floats, if they may be exact.
};

/// Puts this thread's samples in shared memory, and says whether one may be negative.
template <class Known>
__device__ bool stage(const RollingPlan& plan, const unsigned (&loaded)[group], Staged& staged) {
  const auto stage_as = [&]<class T>(T) {
    std::conditional_t<is_float<T>, float, int> samples[group];
    int signs = 0;
#pragma unroll
    for (int row = 0; row < group; ++row) {
      samples[row] = from_bits<T>(loaded[row]);
      signs |= __builtin_bit_cast(int, samples[row]);
      if (row % 2 == 1) staged.samples[row / 2][thread_rank()] = make_double2(samples[row - 1], samples[row]);
    }
    if (is_float<T> && plan.weights.spare_binades >= 0) {
      Magnitudes magnitudes;
#pragma unroll
      for (const float sample : samples) magnitudes.add(sample);
      const unsigned exponents = magnitudes.exponents_over_warp();
      if (lane_rank() == 0) staged.exponents[warp_rank()] = exponents;
    }
    return signs < 0;
  };
  if constexpr (std::is_void_v<Known>) {
    const Type type = plan.problem.in.type;
    if (plan.is_floating) return type == Type::f16 ? stage_as(Half{}) : stage_as(0.0F);
    return type == Type::s16 ? stage_as(std::int16_t{}) : stage_as(0);
  } else {
    return stage_as(Known{});
  }
}

/// What bounds the error of the windows that end in the last group.
template <int kept>
class RecentSamples {
 public:
  __device__ SumError add(const RollingPlan& plan, const Staged& staged, const StagedRows& rows,
                          bool has_negative) {
    if (plan.is_whole) return {.reach = plan.whole_reach};
    int binades = 0;
    if (plan.weights.spare_binades >= 0 && plan.is_floating) {
      const unsigned* near = staged.exponents + warp_rank();
      const unsigned own = __vimax3_u16x2(near[0], near[1], near[2]);
      binades = Magnitudes::binades_of(__vimax3_u16x2(own, exponents_[0], exponents_[kept - 1]));
      exponents_[kept - 1] = exponents_[0], exponents_[0] = own;
    }
    const bool is_exact = binades <= plan.weights.spare_binades;
    zero_rows_ <<= group;
    // Later floats may have more binades.
    const float own = has_negative && (plan.is_floating || !is_exact) ? scan(rows) : 0;
    const float largest = fmaxf(own, fmaxf(largest_[0], largest_[kept - 1]));
    largest_[kept - 1] = largest_[0], largest_[0] = own;
    if (is_exact) return {};
    // The low word that was dropped is far less than the reach has to spare.
    return {plan.weights.share, plan.weights.reach * __hiloint2double(__float_as_int(largest), 0)};
  }

  /// Whether the window that ends in this row of the group is known to have only zeros.
  [[nodiscard]] __device__ bool has_only_zeros(int row, int height) const {
    return (~zero_rows_ >> (group - 1 - row) & ((1U << height) - 1)) == 0;
  }

 private:
  /// The high word of the largest finite sample. As floats, those words keep their order, and only others are
  /// NaN.
  __device__ float scan(const StagedRows& rows) {
    float of_row[group] = {};
    // Rounding it uses the low word too, so a vector is read whole, with no bank conflict.
    const auto size_of_high = [](unsigned low, unsigned high) {
      return fabsf(__uint_as_float(high + (low >> 31)));
    };
    const auto* words = reinterpret_cast<const uint4*>(rows.first);
#pragma unroll 1
    for (int i = 0; i < rows.width; ++i, words += rows.channels) {
#pragma unroll
      for (int row = 0; row < group; row += 2) {
        const uint4 pair = words[row / 2 * staged_columns];
        of_row[row] = fmaxf(of_row[row], size_of_high(pair.x, pair.y));
        of_row[row + 1] = fmaxf(of_row[row + 1], size_of_high(pair.z, pair.w));
      }
    }
    float largest = 0;
#pragma unroll
    for (int row = 0; row < group; ++row)
      largest = fmaxf(largest, of_row[row]), zero_rows_ |= of_row[row] == 0 ? 1U << (group - 1 - row) : 0;
    return largest;
  }

  float largest_[kept]{};
  unsigned exponents_[kept]{};
  unsigned zero_rows_ = 0;  ///< The last row has the lowest bit. A window with an infinity is never in doubt.
};

__device__ void redo(const RollingPlan& plan, const Tiling& tiling, Tile output, bool is_shared) {
  const WindowedPlane plane(plan.problem, tiling);
  const double value = redo_window<PixelTypes>(plan.problem, plane, plan.weights, output, is_shared);
  if (!is_shared || lane_rank() == 0)
    FilterEnd(plan.problem).store(value, value, plane.out, output.x, output.y);
}

/// A warp redoes its doubts: a bit for each row of each group of each column. They are dealt out along
/// diagonals, so that those of one row, or of one column, go to different lanes. While they are few, the
/// lanes share each.
__device__ void redo_doubts(const RollingPlan& plan, const Tiling& tiling, Tile corner, int groups,
                            const uint8_t (&doubts)[most_groups][most_threads]) {
  constexpr int few_lanes = 4;
  const auto column_in = [](int turn) {
    return warp_rank() * warp_size + ((lane_rank() - turn) & (warp_size - 1));
  };
  unsigned rows = 0;
#pragma unroll 1
  for (int turn = -1;;) {
    __syncwarp();
    while (rows == 0 && ++turn < groups) rows = doubts[turn][column_in(turn)];
    const unsigned lanes = __ballot_sync(all_lanes, rows != 0);
    if (lanes == 0) return;
    const bool is_shared = __popc(lanes) <= few_lanes;
    const int source = is_shared ? __ffs(static_cast<int>(lanes)) - 1 : lane_rank();
    const int x = __shfl_sync(all_lanes, column_in(turn), source);
    const int y = __shfl_sync(all_lanes, turn * group + __ffs(static_cast<int>(rows)) - 1, source);
    if (is_shared || rows != 0) redo(plan, tiling, {corner.x + x, corner.y + y}, is_shared);
    if (source == lane_rank()) rows &= rows - 1;
  }
}

/// A type that is `Known` is that of the input and the output.
template <class Sums, class Known>
__global__ void PIXELPROOF_BOUNDS(most_threads, 2)
    filter_columns(const __grid_constant__ RollingPlan plan, const __grid_constant__ Tiling tiling) {
  __shared__ Staged two_groups[2];
  __shared__ uint8_t doubts[most_groups][most_threads];
  const FilterProblem& problem = plan.problem;
  const Window window = problem.window.common.window;
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  Staged* staged = held_in_register(two_groups);
  uint8_t* own_doubts = held_in_register(doubts[0]) + thread_rank();
  // No thread stages the columns past the block's.
  if (thread_rank() < 4) staged[thread_rank() % 2].exponents[blockDim.x / warp_size + thread_rank() / 2] = 0;
  if (warp_rank() == 0) {
#pragma unroll
    for (int i = 0; i < group; ++i) staged[i % 2].samples[i / 2][blockDim.x + lane_rank()] = {};
  }

  tiling.for_each(out.row_samples(), out.height, [&](Tile tile) {
    const auto outputs = static_cast<int>(lesser<int64_t>(tiling.width(), out.row_samples() - tile.x));
    const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), out.height - tile.y));
    const int columns = outputs + (window.width - 1) * in.channels;
    const int groups = ceil_div(rows + window.height - 1, group);
    ColumnFeed<group, Known> feed(
        in, problem.border, plan.sample_bytes,
        {tile.x - window.anchor_x * in.channels + lesser(thread_rank(), columns - 1),
         tile.y - window.anchor_y},
        groups);
    const Tile corner{tile.x, tile.y + 1 - window.height};
    std::byte* to = out.row<std::byte>(corner.y) + (tile.x + thread_rank()) * size_of(problem.out.type);
    const unsigned own_rows = thread_rank() < outputs ? (1U << group) - 1 : 0;
    const bool has_outputs = __any_sync(all_lanes, own_rows != 0);
    unsigned any_doubts = 0;
    Sums sums;
    RecentSamples<Sums::kept> recent;
    __syncthreads();  // The last tile may still be in use.
#pragma unroll 1
    for (int turn = 0; turn < groups; ++turn, to += group * out.pitch) {
      // 1. Stage a group of rows, and ask for the next.
      const bool is_negative = stage<Known>(plan, feed.samples(), staged[turn & 1]);
      feed.advance();
      const bool has_negative = __syncthreads_or(is_negative || plan.weights.is_signed) != 0;
      if (!has_outputs) continue;

      // 2. Sum.
      const StagedRows own{staged[turn & 1].samples[0] + thread_rank(), window.width, in.channels};
      const SumError error = recent.add(plan, staged[turn & 1], own, has_negative);
      double complete[group];
      sums.add(plan.weights, own, complete);

      // 3. Store, and note what is in doubt.
      const int y = turn * group + 1 - window.height;
      const unsigned wanted = own_rows & ((1U << lesser(rows - y, group)) - 1) & ~0U << greater(-y, 0);
      unsigned samples[group];
      unsigned own_doubt = plan.end.template narrow<Known>(complete, error, samples) & wanted;
      if (own_doubt != 0) [[unlikely]] {
#pragma unroll
        for (int row = 0; row < group; ++row) {
          if ((own_doubt >> row & 1) != 0 && recent.has_only_zeros(row, window.height))
            samples[row] = 0, own_doubt ^= 1U << row;
        }
      }
      any_doubts |= own_doubts[turn * most_threads] = own_doubt;
      plan.end.template store_column<Known>(samples, wanted, to, out.pitch);
    }
    // 4. Redo that: only now, when the loop's registers are free.
    if (__any_sync(all_lanes, any_doubts != 0)) redo_doubts(plan, tiling, corner, groups, doubts);
  });
}

/// Only short windows gain much from knowing their type.
template <template <int> class Sums>
auto kernel_for(const FilterProblem& problem) {
  const auto is_all = [&](Type type) { return problem.in.type == type && problem.out.type == type; };
  if (problem.on_host->window.height > group + 1)
    return is_all(Type::f32) ? filter_columns<Sums<2>, float> : filter_columns<Sums<2>, void>;
  if (is_all(Type::f32)) return filter_columns<Sums<1>, float>;
  return is_all(Type::u16) ? filter_columns<Sums<1>, std::uint16_t> : filter_columns<Sums<1>, void>;
}

/// Equal strips of whole sectors, in the fewest warps.
int strip_width(int64_t row, int halo, int out_bytes) {
  const int sector = 32 / out_bytes;
  const int widest = (most_threads - halo) / sector * sector;
  return static_cast<int>(ceil_div<int64_t>(ceil_div(row, ceil_div<int64_t>(row, widest)), sector) * sector);
}

void run(const FilterProblem& problem, Context& context) {
  const Window window = problem.on_host->window;
  const Type type = problem.in.type;
  RollingPlan plan{.problem = problem,
                   .sample_bytes = size_of(type),
                   .end = DoubleEnd(problem, 1.0 / problem.divisor),
                   .weights = RollingWeights(problem),
                   .is_floating = is_floating(type),
                   .is_whole = !is_floating(type) && size_of(type) <= 2 && !is_floating(problem.out.type)};
  // The reach covers a share of the largest result too.
  plan.whole_reach = plan.weights.spare_binades >= 0 ? 0 : std::ldexp(plan.weights.reach, 8 * size_of(type));
  plan.problem.window = {.common = {.window = window}};

  const auto kernel = problem.separable ? kernel_for<LineSums>(problem) : kernel_for<TableSums>(problem);
  const int channels = problem.in.plane_channels();
  const int halo = (window.width - 1) * channels;
  const int width = strip_width(int64_t{problem.out.widest} * channels, halo, size_of(problem.out.type));
  const int threads = ceil_div(width + halo, warp_size) * warp_size;
  const int rows = strip_height(problem.out, width, resident_blocks(context, kernel, threads), 2, 208);
  const int above = window.height - 1;
  const Tiling tiling = Tiling::of_samples(
      problem.out, width, lesser(ceil_div(rows + above, group), most_groups) * group - above);
  launch(context, {tiling.blocks(), static_cast<unsigned>(threads)}, kernel, plan, tiling);
}

bool accepts(const FilterProblem& problem) {
  return !problem.window.varies && problem.delta == 0 &&
         greater(problem.on_host->window.width, problem.on_host->window.height) <= RollingWeights::longest;
}

const FilterAndGaussian<accepts, run> registered({
    .name = "rolling-double",
    .idea = "A thread walks down one column, and keeps its windows' sums in doubles, under an error bound.",
    .inputs = "one set of host weights of up to 17 a side; no delta",
    .aim = {{"delta", ""}},
    .takes_f16 = true,
});

}  // namespace
}  // namespace pixelproof::rolling_double_filter
