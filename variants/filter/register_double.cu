// As in `blocked-double`, but each lane has its own error bound, and its samples never pass through shared
// memory. It loses where windows sum to zero among sums that may round.
#include "variants/common/register_rows.cuh"
#include "variants/filter/span.cuh"
#include "variants/filter/weighted.cuh"

namespace pixelproof::register_double_filter {
namespace {

constexpr int side = 3;
constexpr int rows_per_warp = 8;
using Rows = RegisterRows<unsigned, rows_per_warp + side - 1>;

struct DoublePlan {
  FilterProblem problem;  ///< With the window filled in, but no device weights.
  Tiling tiling;
  double weights[side][side];  ///< With the anchor in the middle column.
  FilterEnd end;
  DoubleDivider divide;
};

/// One output, by a sum that tracks its own error, and if that leaves doubt too, by an exact one.
__device__ __attribute__((noinline)) void redo(const DoublePlan& plan, int64_t x, int64_t y) {
  const WindowedPlane plane(plan.problem, plan.tiling);
  const auto weight = [&](int i, int j) { return plan.weights[j][i + 1 - plane.window.anchor_x]; };
  CheckedSum checked;
  plane.for_each_tap<float>(plan.problem.border, x, y, [&](float value, int i, int j) {
    checked.add_product<false>(weight(i, j), value);
  });
  if (plan.end.store_if_sure(checked, plane.out, x, y)) return;
  ExactSum exact;
  plane.for_each_tap<float>(plan.problem.border, x, y,
                            [&](float value, int i, int j) { exact.add_product(weight(i, j), value); });
  plan.end.store_exact(exact, plane.out, x, y);
}

/// Stores this lane's outputs, and returns a bit for each that is in doubt.
template <bool divides>
__device__ unsigned store_sums(const DoublePlan& plan, const Plane& in, const Plane& out, Tile tile,
                               Span of_weights) {
  const Rows loaded(in, plan.problem.border, tile.x, tile.y - plan.problem.window.common.window.anchor_y);
  const int wanted =
      loaded.has_vector() ? static_cast<int>(lesser<int64_t>(out.height - tile.y, rows_per_warp)) : 0;
  const double shift =
      fma(static_cast<double>(plan.problem.delta), static_cast<double>(plan.problem.divisor), 0.0);
  Magnitudes magnitudes;
  double sums[side][Rows::per_lane];  // Of the outputs that have had one row, two, and all three.
  unsigned doubts = 0;
#pragma unroll
  for (int y = 1 - side; y < rows_per_warp; ++y) {
    unsigned words[row_words];
    loaded.read(y + side - 1, words);
#pragma unroll
    for (const unsigned word : words) magnitudes.add(__uint_as_float(word));
#pragma unroll
    for (int j = lesser(y + side - 1, side - 1); j >= 0; --j) {
#pragma unroll
      for (int i = 0; i < Rows::per_lane; ++i) {
        sums[j][i] = j == 0 ? shift : sums[j - 1][i];
#pragma unroll
        for (int tap = 0; tap < side; ++tap)
          sums[j][i] =
              fma(plan.weights[j][tap], static_cast<double>(__uint_as_float(words[i + tap])), sums[j][i]);
      }
    }
    if (y < 0) continue;
    const double error = error_bound(plan.problem, side * side, magnitudes.span(), of_weights);
    const double reach = divides ? plan.divide(error) : error;
    float low[Rows::per_lane];
#pragma unroll
    for (int i = 0; i < Rows::per_lane; ++i) {
      const double value = divides ? plan.divide.to_odd(sums[side - 1][i]) : sums[side - 1][i];
      low[i] = static_cast<float>(value - reach);
      if (!same_bits(low[i], static_cast<float>(value + reach)) || isnan(low[i]))
        doubts |= 1U << (y * Rows::per_lane + i);
    }
    if (y < wanted)
      reinterpret_cast<float4*>(out.row<float>(tile.y + y) + tile.x)[lane_rank()] = {low[0], low[1], low[2],
                                                                                     low[3]};
  }
  return doubts & static_cast<unsigned>((uint64_t{1} << wanted * Rows::per_lane) - 1);
}

template <bool divides>
__global__ void PIXELPROOF_BOUNDS(register_threads, 5)
    filter_double_registers(const __grid_constant__ DoublePlan plan) {
  const Tiling& tiling = plan.tiling;
  const Plane in = plan.problem.in.plane(tiling.plane());
  const Plane out = plan.problem.out.plane(tiling.plane());
  const int tap = lane_rank() % (side * side);
  const Span of_weights = span_of(static_cast<float>(plan.weights[tap / side][tap % side])).over_warp();
  for_each_warp_tile(tiling, out, [&](Tile tile) {
    for (unsigned doubts = store_sums<divides>(plan, in, out, tile, of_weights); doubts != 0;
         doubts &= doubts - 1) {
      const int bit = __ffs(static_cast<int>(doubts)) - 1;
      redo(plan, tile.x + lane_rank() * Rows::per_lane + bit % Rows::per_lane, tile.y + bit / Rows::per_lane);
    }
  });
}

bool accepts(const FilterProblem& problem) {
  return problem.in.type == Type::f32 && problem.out.type == Type::f32 &&
         problem.host_weights().size() == 1 && problem.on_host->window.height <= side &&
         fits_registers(problem.on_host->window, problem.in, problem.out);
}

void run(const FilterProblem& problem, Context& context) {
  const Window window = problem.on_host->window;
  DoublePlan plan{problem,
                  register_tiles<float>(problem.out, rows_per_warp),
                  {},
                  FilterEnd(problem),
                  DoubleDivider(problem.divisor)};
  plan.problem.window = {.common = {.window = window}};
  for (int index = 0; index < window.width * window.height; ++index)
    plan.weights[index / window.width][index % window.width + 1 - window.anchor_x] =
        problem.on_host->values[index];
  launch(context, {plan.tiling.blocks(), register_threads},
         problem.divisor != 1 ? filter_double_registers<true> : filter_double_registers<false>, plan);
}

const Registration register_double(Variant<FilterProblem>{
    .info = {.name = "register-double",
             .idea = "A warp loads all its rows into registers at once, and sums them in double under an "
                     "error bound.",
             .inputs = "f32 to f32, in aligned rows of whole vectors, with one set of host weights of up to "
                       "3 x 3 samples",
             .aim = {{"to", ""},
                     {"anchor", ""},
                     {"anchor", "1,0"},
                     {"weights", "[[-1,0,1],[-2,0,2],[-1,0,1]]"},
                     {"weights", "[[0.07,0.12,0.08],[0.13,0.2,0.11],[-0.06,0.14,0.09]]"},
                     {"weights", "[[0.1,-0.2,0.1]]"},
                     {"weights", "[[0.5,1e-18],[0,0.5]]"},
                     {"weights", "[[3e38,1e-40],[-3e38,1],[1e-20,0]]"}}},
    .accepts = accepts,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::register_double_filter
