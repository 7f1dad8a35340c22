// Any weights, over the divisor, are rounded to 24-bit fixed point. Their sums are then exact, so the only
// error is that first rounding's, which the host bounds. Loses when most results are ties, or whole numbers
// that must be truncated.
#include "variants/filter/banded.cuh"
#include "variants/filter/redo.cuh"

namespace pixelproof {
namespace {

constexpr int planes = 3;

/// The true result, plus a half if it is to be rounded, lies above (value - doubt) / 2^bits and below value /
/// 2^bits.
struct PlanesPlan {
  PlanShape shape;
  Band<planes> band;
  int start, bits, doubt;
  RedoPlan redo;
};

struct PlaneBands {
  using Plan = PlanesPlan;
  [[maybe_unused]] static constexpr int blocks_wanted = 3;  // The simulator has no launch bounds.
  static constexpr int outputs = 8 * patch_blocks;

  /// Puts the results in the patch, and returns a bit for each that is in doubt.
  __device__ static unsigned put_results(const Plan& plan, const Patch& patch) {
    const int bits = plan.bits;
    const unsigned fraction = (1U << bits) - 1;
    const unsigned doubt = plan.doubt;
    const auto sums = patch.sums<planes>(plan.shape.window.height, plan.start);
    int values[outputs];
    unsigned least_fraction = fraction;
#pragma unroll
    for (int i = 0; i < outputs; ++i) {
      values[i] = sums.sum(2, i) * 256 + (sums.sum(1, i) + (sums.sum(0, i) >> 8));
      least_fraction = lesser(least_fraction, values[i] & fraction);
    }
#pragma unroll
    for (int i = 0; i < outputs; i += 4) {
      Patch::put(i, pack_saturated(values[i] >> bits, values[i + 1] >> bits, values[i + 2] >> bits,
                                   values[i + 3] >> bits));
    }
    unsigned doubts = 0;
    if (!__any_sync(all_lanes, least_fraction < doubt)) return doubts;
#pragma unroll
    for (int i = 0; i < outputs; ++i) {
      // Outside 1 to 255, both candidates clamp alike.
      if ((values[i] & fraction) < doubt && static_cast<unsigned>((values[i] >> bits) - 1) < 255)
        doubts |= 1U << i;
    }
    return doubts;
  }

  __device__ static void compute(const Plan& plan, const ByteTile& tile) {
    for_each_patch(plan.shape, plan.band, tile, [&](const Patch& patch) {
      const unsigned doubts = put_results(plan, patch);
      patch.store(tile);
      redo_doubts(plan.shape, plan.redo, tile, doubts, [&](int bit) { return patch.place_of(bit); });
    });
  }
};

std::optional<PlanesPlan> make_plan(const FilterProblem& problem, const Weights& weights) {
  const std::span values(weights.values, weights.window.width * weights.window.height);
  double largest = 0;
  double reach = std::fabs(problem.delta) + 1;
  for (const float value : values) {
    largest = std::max(largest, std::fabs(static_cast<double>(value)) / problem.divisor);
    reach += 255 * std::fabs(static_cast<double>(value)) / problem.divisor;
  }
  // The most fraction bits at which a weight fits three signed bytes, and every sum an `int`. A weight has 8
  // more.
  constexpr int fewest_bits = 8;
  int bits = 22;
  while (bits >= fewest_bits &&
         (std::ldexp(largest, bits + 8) > 0x7f7f7f || std::ldexp(reach, bits) > 0x1p30))
    --bits;
  if (bits < fewest_bits) return std::nullopt;

  PlanesPlan plan{
      .shape = Band<planes>::shape_for(problem, weights), .bits = bits, .redo = {problem, weights}};
  double most_under = 0;
  double most_over = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double scaled = std::ldexp(static_cast<double>(values[index]) / problem.divisor, bits + 8);
    plan.band.set(plan.shape, static_cast<int>(index), static_cast<int>(std::rint(scaled)));
    (scaled > std::rint(scaled) ? most_under : most_over) +=
        std::fabs(scaled - std::rint(scaled)) * 255 / 256;
  }
  // Dropping the lowest plane's last byte loses less than 1 more. The margin covers these doubles, and makes
  // it strict.
  constexpr double margin = 0.01;
  const double offset =
      std::ldexp(problem.delta + (problem.rounding == Rounding::toward_zero ? 0.0 : 0.5), bits);
  plan.start = static_cast<int>(std::ceil(offset + most_under + 1 + margin));
  plan.doubt = static_cast<int>(std::ceil(plan.start - offset + most_over + margin));
  return plan.doubt <= 1 << (bits - 5) ? std::optional(plan) : std::nullopt;
}

void run(const FilterProblem& problem, Context& context) {
  run_byte_tiles<PlaneBands>(problem, context, make_plan, Band<planes>::expanded_vectors(problem));
}

const Registration tensor_planes(Variant<FilterProblem>{
    .info = {.name = "tensor-planes",
             .idea = "Weights in fixed point, as three planes of bytes for the int8 tensor cores; pixels "
                     "left in doubt are redone exactly.",
             .inputs =
                 "u8 to u8, with host weights of up to 17 x 17 samples, below about 30 times the divisor"},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_plan); },
    .priority = [](const FilterProblem&) { return 35; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof
