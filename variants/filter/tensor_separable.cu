// Both passes on the tensor cores, as separable_products.cuh shows. A block walks down a strip in stages of
// two bands of 16 rows; a warp has 32 columns.
#include "variants/common/row_bands.cuh"
#include "variants/filter/both_operators.cuh"
#include "variants/filter/separable_products.cuh"
#include "variants/filter/smoothing_redo.cuh"

namespace pixelproof::tensor_separable_filter {
namespace {

constexpr int threads = 128;
constexpr int strip_width = threads / warp_size * patches * side;
constexpr int stage_rows = 2 * side;
constexpr int most_redone_stages = 16;  ///< Of a tile that may leave doubts.

/// A window and its plan, for each image.
struct Smoothing {
  CarriedProblem carried;
  Varying<SmoothingPlan> plans;
  RingShape ring;
  int steps_along;
  bool may_redo;
};

using Stages = RowBands<threads, stage_rows>;
using Results = uint4[stage_rows][strip_width / vector_bytes + 1];

/// A thread's part in storing a tile, stage after stage.
class Store {
 public:
  /// The first stage starts at `first_row`, which is above the tile.
  __device__ Store(const Plane& out, Tile corner, int outputs, int rows, int first_row,
                   const Results& results)
      : from_(&results[own_row()][own_vector()]),
        to_(reinterpret_cast<uint4*>(out.row<uint8_t>(corner.y + first_row + own_row()) + corner.x) +
            own_vector()),
        outputs_(outputs),
        rows_(rows),
        is_aligned_(((misalignment(out.data) | out.pitch | outputs) & (vector_bytes - 1)) == 0) {}

  /// `turn` says which of two results has the stage's rows, from `y` on.
  __device__ void next(int turn, int y, int64_t pitch) {
    const auto for_each_row = [&](auto store) {
#pragma unroll
      for (int band = 0; band < 2; ++band) {
        if (static_cast<unsigned>(y + band * side + own_row()) < rows_)
          store(to_, from_ + (turn * stage_rows + band * side) * (team + 1));
        to_ = reinterpret_cast<uint4*>(reinterpret_cast<uint8_t*>(to_) + side * pitch);
      }
    };
    if (is_aligned_) [[likely]] {
      return for_each_row([&](uint4* to, const uint4* from) {
        if (own_vector() * vector_bytes < outputs_) *to = *from;
      });
    }
    for_each_row([&](uint4* to, const uint4* from) {
      team_store<team, team>(reinterpret_cast<uint8_t*>(to - own_vector()), from - own_vector(), outputs_);
    });
  }

 private:
  static constexpr int team = strip_width / vector_bytes;
  __device__ static int own_row() { return static_cast<int>(threadIdx.x / team); }
  __device__ static int own_vector() { return static_cast<int>(threadIdx.x % team); }

  const uint4* from_;
  uint4* to_;
  int outputs_;
  unsigned rows_;
  bool is_aligned_;
};

/// Aligned rows are read as whole words, if a few more zeros before the weights cost no step.
__host__ __device__ int lead_of(Window window, int channels, int steps) {
  const int least = window.anchor_x * channels;
  const int padding = -least & 3;
  return steps_for((window.width - 1) * channels + 1 + padding) <= steps ? least + padding : least;
}

/// With one step down, each band of a stage has its own code and matrices: the first is summed while the last
/// place still holds the older band, so no register moves. With more, that code would overflow its cache.
__host__ __device__ constexpr int band_orders(int steps_down) { return steps_down == 1 ? 2 : 1; }

/// One set of matrices along the rows, and then one down the columns for each order of the bands.
template <int steps_down>
__device__ void expand_weights(const SmoothingPlan& plan, int channels, int padding, int steps_along,
                               uint4* matrices) {
  constexpr int places = 2 * steps_down;
  const Window window = plan.window;
  expand(matrices, steps_along, [&](int m, int k) {
    const auto sample = static_cast<unsigned>(k - column_of(m) - padding);
    const unsigned i = over_channels(sample, channels);
    return i < static_cast<unsigned>(window.width) && i * channels == sample ? plan.across[i] : 0;
  });
  expand(matrices + steps_along * step_vectors, band_orders(steps_down) * steps_down, [&](int m, int k) {
    const unsigned place = k / side;
    const int bands_back =
        places - 1 - static_cast<int>((steps_down == 1 && place < places ? place + 1 : place) % places);
    const int j = k % 16 / 4 * 2 + k % 4 / 2 * 8 + k % 2 - bands_back * side - m + window.height - 1;
    return j >= 0 && j < window.height ? plan.down[j] : 0;
  });
}

/// Redoes what the weights' own rounding left in doubt. Each thread has a word of bits for each stage.
__device__ void redo_tile(const Smoothing& smoothing, const Tiling& tiling, const Plane& out, Tile tile,
                          int2 size, int first_row, const unsigned* doubts) {
  __syncthreads();  // Orders the stores before the bytes that mend them.
#pragma unroll 1
  for (int top = first_row; top < size.y; top += stage_rows, doubts += threads) {
    for_each_doubt_in_warp(doubts[thread_rank()], [&](int lane, int bit) {
      const int x = (warp_rank() * patches + bit / 8 % patches) * side + lane % 4 * 4 + bit % 4;
      const int y = top + bit / (8 * patches) * side + lane / 4 + bit / 4 % 2 * 8;
      if (x >= size.x || y < 0 || y >= size.y) return;
      // Not by a call, which would cost the whole kernel registers.
      const uint8_t result = redo_smoothing(smoothing.carried.problem, smoothing.carried.plane(tiling),
                                            {tile.x + x, tile.y + y});
      if (lane == lane_rank()) out.row<uint8_t>(tile.y + y)[tile.x + x] = result;
    });
  }
}

constexpr int blocks_wanted(int steps_down) { return greater(5 - steps_down, 2); }

/// A kernel that `is_plain` has one step along, over rows of aligned words, and exact weights. So it has no
/// branch between its products, and no redo.
template <int steps_down, bool is_plain = false>
__global__ void PIXELPROOF_BOUNDS(threads, blocks_wanted(steps_down))
    filter_strips(const __grid_constant__ Smoothing smoothing, const __grid_constant__ Tiling tiling,
                  int turn) {
  constexpr int places = 2 * steps_down;
  constexpr int orders = band_orders(steps_down);
  __shared__ Results shared_results[2];
  __shared__ unsigned plan_words[sizeof(SmoothingPlan) / sizeof(unsigned)];
  __shared__ int4 starts;  // From here, the compiler does not copy one word to four for every product.
  const FilterProblem& problem = smoothing.carried.problem;
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  const Tile tile = tiling.tile_in(turn, out.row_samples());
  if (tile.y >= out.height) return;
  const int steps_along = is_plain ? 1 : smoothing.steps_along;
  Results* results = held_in_register(shared_results);
  uint4* along = held_in_register(dynamic_shared<uint4>());
  uint4* down = along + steps_along * step_vectors;
  auto* ring = reinterpret_cast<uint8_t*>(down + orders * steps_down * step_vectors);
  auto* doubts = reinterpret_cast<unsigned*>(ring + smoothing.ring.bytes);

  const SmoothingPlan& given =
      smoothing.plans.varies ? smoothing.plans.each[in.image] : smoothing.plans.common;
  for (unsigned i = threadIdx.x; i < sizeof plan_words / sizeof(unsigned); i += threads)
    plan_words[i] = reinterpret_cast<const unsigned*>(&given)[i];
  if (thread_rank() < 4) reinterpret_cast<unsigned*>(&starts)[thread_rank()] = given.coarse.start;
  Stages::clear(smoothing.ring, ring);
  const auto& plan = *reinterpret_cast<const SmoothingPlan*>(held_in_register(plan_words));
  const int4& coarse_starts = *held_in_register(&starts);

  // 1. Ask for the first rows, and lay the weights out as matrices while they come.
  __syncthreads();
  const Window window = plan.window;
  const int lead = lead_of(window, in.channels, steps_along);
  const int padding = lead - window.anchor_x * in.channels;
  const auto outputs = static_cast<int>(lesser<int64_t>(strip_width, out.row_samples() - tile.x));
  const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), out.height - tile.y));
  Stages stages(in, problem.border, {tile.x - lead, tile.y - window.anchor_y},
                padding + outputs + (window.width - 1) * in.channels, rows + window.height - 1,
                smoothing.ring, ring);
  expand_weights<steps_down>(plan, in.channels, padding, steps_along, along);
  for (int stage = 0; !is_plain && smoothing.may_redo && stage < most_redone_stages; ++stage)
    doubts[stage * threads + thread_rank()] = 0;
  const bool is_aligned = is_plain || ((misalignment(in.data) | in.pitch | lead) & 3) == 0;
  const bool has_outputs = __any_sync(all_lanes, warp_rank() * patches * side < outputs);
  const unsigned coarse_doubt = ceil_div(plan.coarse.doubt, 256);
  const uint8_t* own = ring + warp_rank() * patches * side + lane_t() * 4;
  Store store(out, tile, outputs, rows, 1 - window.height, results[0]);
  RowSums held[patches][places] = {};
#pragma unroll 1
  for (int stage = 0, y = 1 - window.height;; ++stage, y += stage_rows) {
    // 2. Wait for a stage, and store what the last one completed.
    const int* row_places = stages.advance(stage) + lane_g();
    if (stage > 0) store.next(~stage & 1, y - stage_rows, out.pitch);
    if (y >= rows) break;
#pragma unroll orders
    for (int band = 0; band < 2; ++band) {
      if (!has_outputs || y + band * side >= rows) break;
      // 3. Sum along the rows.
      const int2 two_rows{row_places[band * side], row_places[band * side + 8]};
      RowSums fresh[patches];
      is_aligned ? sum_along<true>(own, two_rows, along + lane_rank(), steps_along, fresh)
                 : sum_along<false>(own, two_rows, along + lane_rank(), steps_along, fresh);
#pragma unroll
      for (int patch = 0; patch < patches; ++patch) {
#pragma unroll
        for (int i = 1; i < places && orders == 1; ++i) held[patch][i - 1] = held[patch][i];
        held[patch][orders == 1 ? places - 1 : band] = fresh[patch];
      }
      if (steps_down > 1 && y + (band + 1) * side <= 0) continue;

      // 4. Sum down the columns.
      const uint4* matrices = down + band % orders * step_vectors + lane_rank();
      Patch<steps_down> both[]{{held[0], matrices, coarse_starts}, {held[1], matrices, coarse_starts}};
#pragma unroll
      for (int index = 0; index < patches; ++index) {
        if (__any_sync(all_lanes, both[index].least_fraction() < coarse_doubt)) [[unlikely]] {
          const unsigned left = both[index].refine(plan, problem.rounding);
          if (!is_plain && left != 0)
            reinterpret_cast<uint8_t*>(doubts + stage * threads + thread_rank())[band * patches + index] =
                left;
        }
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          uint4* row = results[stage & 1][band * side + half * 8 + lane_g()];
          reinterpret_cast<unsigned*>(row + warp_rank() * patches + index)[lane_t()] =
              both[index].results(half);
        }
      }
    }
  }
  if (!is_plain && smoothing.may_redo)
    redo_tile(smoothing, tiling, out, tile, {outputs, rows}, 1 - plan.window.height, doubts);
}

/// Calls `visit` with the steps that the window's height needs, as a compile-time constant.
template <int steps_down = 1, class Visit>
auto with_steps_down(const FilterProblem& problem, Visit visit) {
  if constexpr (steps_down < steps_for(SmoothingPlan::longest)) {
    if (steps_for(problem.window.common.window.height) > steps_down)
      return with_steps_down<steps_down + 1>(problem, visit);
  }
  return visit(std::integral_constant<int, steps_down>{});
}

int steps_along(const FilterProblem& problem) {
  return steps_for((problem.window.common.window.width - 1) * problem.in.plane_channels() + 1);
}

/// A shifted word reads one more.
RingShape ring_of(const FilterProblem& problem) {
  return {strip_width - side + steps_along(problem) * step_length + 4, stage_rows};
}

std::size_t shared_bytes(const FilterProblem& problem, bool may_redo) {
  const int steps_down = steps_for(problem.window.common.window.height);
  const int steps = steps_along(problem) + band_orders(steps_down) * steps_down;
  return steps * step_vectors * sizeof(uint4) + ring_of(problem).bytes +
         (may_redo ? most_redone_stages * threads * sizeof(unsigned) : 0);
}

auto kernel_for(const FilterProblem& problem, bool may_redo) {
  const auto has_whole_words = [&](const Weights& weights) {
    return lead_of(weights.window, problem.in.plane_channels(), 1) % 4 == 0;
  };
  if (!may_redo && steps_for(problem.window.common.window.height) == 1 && steps_along(problem) == 1 &&
      problem.in.alignment % 4 == 0 && std::ranges::all_of(problem.host_weights(), has_whole_words))
    return filter_strips<1, true>;
  return with_steps_down(problem, [](auto steps) { return filter_strips<steps.value>; });
}

void run(const FilterProblem& problem, Context& context) {
  const std::vector<SmoothingPlan> plans = SmoothingPlan::all_of(problem);
  const bool varies = problem.window.varies;
  const Smoothing smoothing{{problem, context},
                            {plans.front(), varies, varies ? context.upload<SmoothingPlan>(plans) : nullptr},
                            ring_of(problem),
                            steps_along(problem),
                            !std::ranges::all_of(plans, &SmoothingPlan::is_exact)};
  const auto kernel = kernel_for(problem, smoothing.may_redo);
  const std::size_t shared = shared_bytes(problem, smoothing.may_redo);
  const int above = problem.window.common.window.height - 1;
  const int rows = strip_height(problem.out, strip_width, resident_blocks(context, kernel, threads, shared),
                                side / 2, smoothing.may_redo ? 320 : 384 + 8 * above);
  const int bands =
      lesser(ceil_div(rows + above, side), smoothing.may_redo ? 2 * most_redone_stages : INT32_MAX);
  const Tiling tiling = Tiling::of_samples(problem.out, strip_width, bands * side - above);
  for (int turn = 0; turn < tiling.turns(); ++turn)
    launch(context, {tiling.blocks(), threads, shared}, kernel, smoothing, tiling, turn);
}

bool accepts(const FilterProblem& problem) {
  constexpr std::size_t fixed = 2 * sizeof(Results) + sizeof(SmoothingPlan) + Stages::table_bytes() + 256;
  return fixed + shared_bytes(problem, true) <= most_shared_bytes() &&
         !SmoothingPlan::all_of(problem).empty();
}

const FilterAndGaussian<accepts, run> registered({
    .name = "tensor-separable",
    .idea = "Both passes on the int8 tensor cores, in 24-bit fixed point, whose low products are added only "
            "in doubt.",
    .inputs = "u8 to u8, with host weights of up to 113 a side that are nearly separable, not negative, and "
              "sum to at most the divisor; no delta",
    .aim = {{"to", ""}, {"delta", ""}},
});

}  // namespace
}  // namespace pixelproof::tensor_separable_filter
