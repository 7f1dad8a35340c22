// A warp walks down its rows of the tile, and a lane has 16 outputs of each.
//
//     input row y + 2   x  weights[2]  finishes output row y
//                       x  weights[1]  is added to row y + 1     both wait in registers
//                       x  weights[0]  starts row y + 2
//
// As in `checked-float`, a sum that is too near a rounding boundary is redone.
#include <cmath>

#include "variants/filter/redo.cuh"

namespace pixelproof::rolling_float_filter {
namespace {

constexpr int side = 3;
constexpr int lead = 8;  ///< Keeps the staging aligned.
// Below 2^24, a float's bits are its value x 2^149. So a byte moved to bits 16 to 23 is the byte x 2^-133,
// and a product in that range is a fixed-point number, with no conversion either way.
constexpr double byte_scale = 0x1p133;
constexpr unsigned one = 1 << 16;

struct RollingPlan {
  PlanShape shape;
  float weights[side][side];  ///< They give the result / 255, which the last FMA clamps for free.
  float unit_offset;
  unsigned margin;  ///< More than the error, in fixed point.
  RedoPlan redo;
};

std::optional<RollingPlan> make_plan(const FilterProblem& problem, const Weights& weights) {
  const Window window = weights.window;
  if (window.anchor_x > 1 || window.width - window.anchor_x > 2 || window.height > side) return std::nullopt;
  const double offset = rounding_offset(problem);
  RollingPlan plan{.shape = {problem, weights},
                   .unit_offset = static_cast<float>(offset / 255),
                   .redo = {problem, weights}};
  plan.shape.lead = lead;
  for (int index = 0; index < window.width * window.height; ++index) {
    const double scaled = static_cast<double>(weights.values[index]) / problem.divisor / 255 * byte_scale;
    if (std::fabs(scaled) > 0x1p127) return std::nullopt;
    plan.weights[index / window.width][index % window.width + 1 - window.anchor_x] =
        static_cast<float>(scaled);
  }
  // The offset is rounded, and is part of each partial sum. The weights are rounded too.
  const SumBounds sums(weights);
  const double error = 1.01 * 0x1p-24 *
                       ((sums.partial_sums + sums.positive + sums.negative) / problem.divisor +
                        (side * side + 1) * std::fabs(offset));
  if (error > 0.05) return std::nullopt;
  plan.margin = static_cast<unsigned>(std::lround(error * one)) + 1;
  return plan;
}

/// A bit for each output of a vector.
__device__ std::uint16_t& doubts_of(int y, int vector) {
  __shared__ std::uint16_t doubts[tallest_byte_tile][warp_size];
  return doubts[y][vector];
}

template <int channels>
class RollingFloats {
 public:
  using Plan = RollingPlan;
  static constexpr int blocks_wanted = 5;

  __device__ static bool compute(const Plan& plan, const ByteTile& tile) {
    return tile.has_whole_vectors() ? walk<true>(plan, tile) : walk<false>(plan, tile);
  }

 private:
  /// With `whole_vectors`, no lane needs another to store, so in a narrow tile each half of a warp has its
  /// own rows.
  template <bool whole_vectors>
  __device__ static bool walk(const Plan& plan, const ByteTile& tile) {
    const bool halves = whole_vectors && tile.outputs() <= byte_tile_width / 2;
    const int vector = halves ? lane_rank() % (warp_size / 2) : lane_rank();
    const int rows =
        halves ? ceil_div(tile.rows(), 2 * byte_tile_warps) : ceil_div(tile.rows(), byte_tile_warps);
    const int top = (halves ? thread_rank() / (warp_size / 2) : warp_rank()) * rows;
    const int end = lesser(top + rows, tile.rows());
    const bool has_outputs = vector * vector_bytes < tile.outputs();
    uint8_t* to = tile.out().row<uint8_t>(tile.origin().y + top) + tile.origin().x + vector * vector_bytes;
    float weights[side][side];
#pragma unroll
    for (int tap = 0; tap < side * side; ++tap)
      weights[tap / side][tap % side] = plan.weights[tap / side][tap % side];
    const float offset = plan.unit_offset;
    const unsigned margin = plan.margin;

    float two_rows[vector_bytes];
    float one_row[vector_bytes];
    // 1. Start the first two rows.
    const Row first(top, vector);
    const Row second(top + 1, vector);
#pragma unroll
    for (int i = 0; i < vector_bytes; ++i) {
      two_rows[i] = second.add(first.add(offset, weights[0], i), weights[1], i);
      one_row[i] = second.add(offset, weights[0], i);
    }
    unsigned rows_in_doubt = 0;
#pragma unroll 1
    for (int y = top; y < end; ++y, to += tile.out().pitch) {
      // 2. Finish a row, store it, and note its doubts.
      const Row row(y + 2, vector);
      unsigned fixed[vector_bytes];  // The result, plus a half and the margin.
      unsigned least = ~0U;          // Its low half is the least fraction.
#pragma unroll
      for (int i = 0; i < vector_bytes; ++i) {
        const float unit = __saturatef(row.add(two_rows[i], weights[2], i));
        two_rows[i] = row.add(one_row[i], weights[1], i);
        one_row[i] = row.add(offset, weights[0], i);
        fixed[i] = __float_as_uint(fmaf(unit, __uint_as_float(255 * one), __uint_as_float(one / 2 + margin)));
        if (i % 2 == 1) least = __vimin3_u16x2(least, fixed[i - 1], fixed[i]);
      }
      if (!whole_vectors) tile.store(y, gather_bytes(fixed, 2));
      if (whole_vectors && has_outputs) *reinterpret_cast<uint4*>(to) = gather_bytes(fixed, 2);
      if (least % one < 2 * margin) {
        unsigned own = 0;
#pragma unroll
        for (int i = 0; i < vector_bytes; ++i) own |= fixed[i] % one < 2 * margin ? 1U << i : 0;
        doubts_of(y, vector) = own;
        rows_in_doubt |= 1U << (y - top);
      }
    }
    // 3. Redo them: only now, so that the loop's registers need not outlive a call.
    while (__any_sync(all_lanes, rows_in_doubt != 0)) {
      const int pair = greater(__ffs(static_cast<int>(rows_in_doubt)) - 1, 0);
      const auto of_row = [&](int row) -> unsigned {
        return (rows_in_doubt >> row & 1) != 0 ? doubts_of(top + row, vector) : 0;
      };
      const bool settled = redo_doubts(
          plan.shape, plan.redo, tile, of_row(pair) | of_row(pair + 1) << vector_bytes, [&](int bit) {
            return int2{vector * vector_bytes + bit % vector_bytes, top + pair + bit / vector_bytes};
          });
      if (!settled) return false;
      rows_in_doubt &= ~(3U << pair);
    }
    return true;
  }

  struct Row {
    __device__ Row(int y, int vector) {
      unsigned words[8];
      ByteTile::read(y, words, vector);
#pragma unroll
      for (int i = 0; i < vector_bytes + 2 * channels; ++i) {
        const int at = lead - channels + i;
        samples[i] = __uint_as_float(__byte_perm(words[at / 4], 0, 0x4044 + 0x100 * (at % 4)));
      }
    }

    [[nodiscard]] __device__ float add(float sum, const float (&weights)[side], int output) const {
#pragma unroll
      for (int tap = 0; tap < side; ++tap) sum = fmaf(weights[tap], samples[output + tap * channels], sum);
      return sum;
    }

    float samples[vector_bytes + 2 * channels];
  };
};

void run(const FilterProblem& problem, Context& context) {
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    // Under a window of fewer rows, the zero weights meet rows that were never staged.
    run_byte_tiles<WithTileRedo<RollingFloats<channels.value>>>(problem, context, make_plan,
                                                                2 * staged_row_vectors);
  });
}

const Registration rolling_float(Variant<FilterProblem>{
    .info = {.name = "rolling-float",
             .idea = "Checked f32 sums that stay in registers while a warp walks down the rows.",
             .inputs = "u8 to u8, with host weights of up to 3 x 3 that are below 4 times the divisor",
             // Outputs past the image are summed from unstaged bytes, and dropped, doubtful or not.
             .meant = {"uninitialised byte_filter.cuh"}},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_plan); },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::rolling_float_filter
