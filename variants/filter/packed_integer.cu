// Weights that scale to signed bytes need no rounding at all: `dp4a` multiplies four of them by four samples. The samples
// are never shifted; each of the four alignments has its own shifted copy of the weights.
#include <cmath>

#include "runtime/intrinsics.cuh"
#include "variants/common/byte_divider.cuh"
#include "variants/filter/byte_tile.cuh"

namespace pixelproof {
namespace {

constexpr int most_words = (widest_taps + 3 + 3) / 4;

/// The result is (sum + start) / divisor, in integers.
struct alignas(16) IntegerPlan {
  unsigned weights[tallest_taps][most_words][4];  ///< The last index is the output's place in its word.
  Window window;
  int start, most;  ///< With the divider's bias.
  ByteDivider divider;
};

std::optional<IntegerPlan> make_plan(const FilterProblem& problem, const Weights& weights) {
  const Window window = weights.window;
  const std::span values(weights.values, window.width * window.height);
  const auto is_whole = [](double value) { return value == std::trunc(value); };
  for (double scale = 1; scale * problem.divisor < 1 << 16; scale *= 2) {
    const double divisor = scale * problem.divisor;
    const double start = problem.delta * divisor;
    if (!is_whole(start) || !std::ranges::all_of(values, [&](float value) { return is_whole(value * scale); })) continue;
    if (std::fabs(start) > 1 << 30 || std::ranges::any_of(values, [&](float value) { return value * scale < -128 || value * scale > 127; })) break;

    const ByteDivider divider(static_cast<unsigned>(divisor), problem.rounding);
    IntegerPlan plan{{}, window, static_cast<int>(start + divider.bias()), static_cast<int>(255 * divisor + divider.bias()), divider};
    for (std::size_t index = 0; index < values.size(); ++index) {
      const unsigned byte = static_cast<int>(values[index] * scale) & 0xff;
      for (int place = 0; place < 4; ++place) {
        const std::size_t sample = place + index % window.width * problem.in.plane_channels();
        plan.weights[index / window.width][sample / 4][place] |= byte << 8 * (sample % 4);
      }
    }
    return plan;
  }
  return std::nullopt;
}

template <int words>
struct DotProducts {
  using Plan = IntegerPlan;
  struct Inputs {
    unsigned each[8];
  };

  __device__ static void compute(const Plan& plan, const ByteTile& tile, const Plane& /*out*/, int y) {
    const ByteDivider divider = plan.divider;
    int sums[2][vector_bytes];
#pragma unroll
    for (int i = 0; i < vector_bytes; ++i) sums[0][i] = sums[1][i] = plan.start;
    const auto read = [](int row) {
      Inputs inputs;
      ByteTile::read(row, inputs.each);
      return inputs;
    };
    sum_two_rows(y, plan.window.height, sums[0], sums[1], read, [&](int(&row)[vector_bytes], const Inputs& inputs, int j) {
#pragma unroll
      for (int word = 0; word < words; ++word) {
        const uint4 four = *reinterpret_cast<const uint4*>(plan.weights[j][word]);
        const unsigned weights[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int i = 0; i < vector_bytes; ++i) row[i] = dot_bytes(inputs.each[i / 4 + word], weights[i % 4], row[i]);
      }
    });
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      unsigned clamped[vector_bytes];
#pragma unroll
      for (int i = 0; i < vector_bytes; ++i) clamped[i] = clamp_from_zero(sums[row][i], plan.most);
      divider.divide(clamped);
      tile.store(y + row, gather_bytes(clamped, divider.quotient_byte()));
    }
  }
};

void run(const FilterProblem& problem, Context& context) {
  const int width = spread_width(problem);
  if (width <= 5) return run_byte_tiles<DotProducts<2>>(problem, context, make_plan);
  if (width <= 9) return run_byte_tiles<DotProducts<3>>(problem, context, make_plan);
  if (width <= 13) return run_byte_tiles<DotProducts<4>>(problem, context, make_plan);
  run_byte_tiles<DotProducts<most_words>>(problem, context, make_plan);
}

const Registration packed_integer(Variant<FilterProblem>{
    .info = {.name = "packed-integer", .idea = "Four products an instruction with dp4a, and a multiply to divide.",
             .inputs = "u8 to u8, with host weights of up to 17 x 17 samples that a power of two scales to signed bytes"},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_plan); },
    .priority = [](const FilterProblem&) { return 40; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof
