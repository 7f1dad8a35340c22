// Derivatives and binomials, to 16 bits. An output's row of weights meets three words of samples, and a shift
// divides.
#include <algorithm>
#include <cmath>
#include <optional>

#include <pixelproof/filter.hpp>

#include "variants/common/register_rows.cuh"
#include "variants/filter/byte_scaling.cuh"

namespace pixelproof::register_integer_filter {
namespace {

template <class Bits>
constexpr int rows_per_warp = 4 * sizeof(Bits);  ///< Gives a lane 64 outputs.
constexpr int most_rows = 5;
constexpr int window_words = 3;

/// Rounds a sum over 2^shift, by adding what each mode needs before the shift floors it.
struct Shifter {
  int shift;
  int bias = 0, if_odd = 0, if_negative = 0;

  Shifter(int bits, Rounding rounding) : shift(bits) {
    if (bits == 0) return;
    const int half = 1 << (bits - 1);
    if (rounding == Rounding::nearest_even) bias = half - 1, if_odd = 1;
    if (rounding == Rounding::nearest_away) bias = half, if_negative = -1;
    if (rounding == Rounding::toward_zero) if_negative = 2 * half - 1;
  }

  __device__ int operator()(int sum) const {
    return (sum + bias + (sum >> shift & if_odd) + (sum >> 31 & if_negative)) >> shift;
  }
};

struct IntegerPlan {
  /// By row, by the output's place in its word, and by word: a signed byte for each sample there.
  unsigned weights[most_rows][4][window_words];
  int start;
  unsigned signs;  ///< Flipping these makes `s16` samples unsigned; `start` makes up for it.
  Shifter divide;
};

std::optional<IntegerPlan> make_plan(const FilterProblem& problem) {
  const Weights& weights = *problem.on_host;
  const Window window = weights.window;
  const std::optional<WholeWeights> whole = WholeWeights::of(problem, weights);
  if (!whole || !std::has_single_bit(whole->divisor)) return std::nullopt;
  IntegerPlan plan{.start = whole->start,
                   .signs = problem.in.type == Type::s16 ? 0x80008000 : 0,
                   .divide = {std::countr_zero(whole->divisor), problem.rounding}};
  const int per_word = halo_bytes / size_of(problem.in.type);
  for (int index = 0; index < window.width * window.height; ++index) {
    const auto weight = static_cast<int>(weights.values[index] * whole->scale);
    if (plan.signs != 0) plan.start -= 0x8000 * weight;
    for (int place = 0; place < per_word; ++place) {
      const int sample =
          per_word + place + (index % window.width - window.anchor_x) * problem.in.plane_channels();
      plan.weights[index / window.width][place][sample / per_word] |= unsigned{static_cast<uint8_t>(weight)}
                                                                      << 8 * (sample % per_word);
    }
  }
  return plan;
}

template <class Bits, int height>
__device__ int window_sum(const IntegerPlan& plan, const unsigned (*rows)[row_words], int output) {
  constexpr int per_word = halo_bytes / sizeof(Bits);
  int sum = plan.start;
#pragma unroll
  for (int tap = 0; tap < height * window_words; ++tap) {
    const unsigned samples = rows[tap / window_words][output / per_word + tap % window_words];
    const unsigned weights = plan.weights[tap / window_words][output % per_word][tap % window_words];
    sum = sizeof(Bits) == 1 ? dot_bytes(samples, weights, sum)
                            : static_cast<int>(dot_halves(samples, weights, sum));
  }
  return sum;
}

template <class Bits, int height>
__global__ void PIXELPROOF_BOUNDS(register_threads, 5)
    filter_integer_registers(FilterProblem problem, Tiling tiling, const __grid_constant__ IntegerPlan plan,
                             int anchor_y) {
  constexpr int count = rows_per_warp<Bits> + height - 1;
  using Rows = RegisterRows<Bits, count>;
  constexpr int per_vector = vector_bytes / sizeof(std::uint16_t);
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  // A signed result is clamped as an unsigned one, 2^15 higher.
  const int raised = problem.out.type == Type::s16 ? 0x8000 : 0;
  for_each_warp_tile(tiling, out, [&](Tile tile) {
    const Rows loaded(in, problem.border, tile.x, tile.y - anchor_y);
    const auto wanted = static_cast<int>(loaded.has_vector() ? out.height - tile.y : 0);
    unsigned rows[count][row_words];
#pragma unroll
    for (int y = 1 - height; y < rows_per_warp<Bits>; ++y) {
      loaded.read(y + height - 1, rows[y + height - 1]);
#pragma unroll
      for (unsigned& word : rows[y + height - 1]) word ^= sizeof(Bits) == 1 ? 0 : plan.signs;
      if (y < 0) continue;
      const auto result = [&](int i) {
        return clamp_from_zero(plan.divide(window_sum<Bits, height>(plan, rows + y, i)) + raised, 0xffff);
      };
      const auto pair = [&](int i) {
        return __byte_perm(result(i), result(i + 1), 0x5410) ^ raised * 0x10001U;
      };
      auto* to = reinterpret_cast<uint4*>(out.row<std::uint16_t>(tile.y + y) + tile.x +
                                          lane_rank() * Rows::per_lane);
#pragma unroll
      for (int i = 0; i < Rows::per_lane; i += per_vector) {
        const uint4 results{pair(i), pair(i + 2), pair(i + 4), pair(i + 6)};
        if (y < wanted) to[i / per_vector] = results;
      }
    }
  });
}

bool accepts(const FilterProblem& problem) {
  return size_of(problem.in.type) <= 2 && size_of(problem.out.type) == 2 &&
         problem.host_weights().size() == 1 && problem.on_host->window.height <= most_rows &&
         fits_registers(problem.on_host->window, problem.in, problem.out) && make_plan(problem).has_value();
}

template <class Bits>
void run_on(const FilterProblem& problem, Context& context) {
  const Window window = problem.on_host->window;
  const Tiling tiling = register_tiles<Bits>(problem.out, rows_per_warp<Bits>);
  launch(context, {tiling.blocks(), register_threads},
         window.height <= 3 ? filter_integer_registers<Bits, 3> : filter_integer_registers<Bits, most_rows>,
         problem, tiling, make_plan(problem).value(), window.anchor_y);
}

const Registration register_integer(Variant<FilterProblem>{
    .info =
        {.name = "register-integer",
         .idea = "A warp loads all its rows into registers at once, and weighs them by dot products.",
         .inputs =
             "8 or 16 bits to 16, in aligned rows of whole vectors, with one set of host weights that a "
             "power of "
             "two scales to signed bytes: up to 5 rows, reaching 4 bytes to each side, over a power of two",
         .aim = {{"to", "u16"},
                 {"to", "s16"},
                 {"divisor", ""},
                 {"divisor", "2"},
                 {"divisor", "256"},
                 {"anchor", ""},
                 {"anchor", "1,0"},
                 {"weights", "[[-1,0,1],[-2,0,2],[-1,0,1]]"},
                 {"weights", "[[0.5,-0.25]]"},
                 {"weights", "[[127,-128,127,3,127],[-128,9,127,127,-7]]"},
                 {"weights", "[[1,4,6,4,1],[4,16,24,16,3],[6,24,36,23,6],[4,16,22,16,4],[1,5,6,4,1]]"},
                 {"weights", "[[1,2,3,4,5,6,7,8,-9]]"},
                 {"weights", "[[-3,1],[5,2],[7,-1],[0.125,4]]"}}},
    .accepts = accepts,
    .run =
        [](const FilterProblem& problem, Context& context) {
          problem.in.type == Type::u8 ? run_on<uint8_t>(problem, context)
                                      : run_on<std::uint16_t>(problem, context);
        },
});

}  // namespace
}  // namespace pixelproof::register_integer_filter
