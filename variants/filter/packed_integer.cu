// Weights that scale to signed bytes need no rounding at all: `dp4a` multiplies four of them by four samples.
// The samples are never shifted; each of the four alignments has its own shifted copy of the weights. Loses
// to `tensor-integer`.
#include "variants/filter/byte_filter.cuh"
#include "variants/filter/byte_scaling.cuh"

namespace pixelproof::packed_integer_filter {
namespace {

constexpr int most_words = (widest_taps + 3 + 3) / 4;

struct IntegerPlan {
  PlanShape shape;
  unsigned weights[tallest_taps][most_words][4];  ///< The last index is the output's place in its word.
  ByteScaling scaling;
};

std::optional<IntegerPlan> make_plan(const FilterProblem& problem, const Weights& weights) {
  const std::optional<ByteScaling> scaling = ByteScaling::of(problem, weights);
  if (!scaling) return std::nullopt;
  IntegerPlan plan{{problem, weights}, {}, *scaling};
  const int width = weights.window.width;
  for (int index = 0; index < width * weights.window.height; ++index) {
    const unsigned byte = static_cast<int>(weights.values[index] * scaling->scale) & 0xff;
    for (int place = 0; place < 4; ++place) {
      const int sample = place + plan.shape.sample_of(index % width);
      plan.weights[index / width][sample / 4][place] |= byte << 8 * (sample % 4);
    }
  }
  return plan;
}

template <int words>
struct DotProducts {
  using Plan = IntegerPlan;
  struct Inputs {
    unsigned each[8];
  };

  __device__ static void compute(const Plan& plan, const ByteTile& tile, int y) {
    const ByteScaling scaling = plan.scaling;
    int sums[2][vector_bytes];
#pragma unroll
    for (int i = 0; i < vector_bytes; ++i) sums[0][i] = sums[1][i] = scaling.start;
    const auto read = [](int row) {
      Inputs inputs;
      ByteTile::read(row, inputs.each);
      return inputs;
    };
    sum_two_rows(y, plan.shape.window.height, sums[0], sums[1], read,
                 [&](int(&row)[vector_bytes], const Inputs& inputs, int j) {
#pragma unroll
                   for (int word = 0; word < words; ++word) {
                     const uint4 four = *reinterpret_cast<const uint4*>(plan.weights[j][word]);
                     const unsigned weights[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
                     for (int i = 0; i < vector_bytes; ++i)
                       row[i] = dot_bytes(inputs.each[i / 4 + word], weights[i % 4], row[i]);
                   }
                 });
    tile.store(y, scaling.finish(sums[0]));
    tile.store(y + 1, scaling.finish(sums[1]));
  }
};

void run(const FilterProblem& problem, Context& context) {
  const int width = spread_width(problem);
  if (width <= 5) return run_byte_tiles<InRowPairs<DotProducts<2>>>(problem, context, make_plan);
  if (width <= 9) return run_byte_tiles<InRowPairs<DotProducts<3>>>(problem, context, make_plan);
  run_byte_tiles<InRowPairs<DotProducts<most_words>>>(problem, context, make_plan);
}

const Registration packed_integer(Variant<FilterProblem>{
    .info = {.name = "packed-integer",
             .idea = "Four products an instruction with dp4a, and a multiply to divide.",
             .inputs = "u8 to u8, with host weights of up to 17 x 17 samples that a power of two scales to "
                       "signed bytes"},
    .accepts = [](const FilterProblem& problem) { return all_have_plans(problem, make_plan); },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::packed_integer_filter
