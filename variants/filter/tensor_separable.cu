// Both passes as products of byte matrices. A block walks down a strip in bands of 16 rows; a warp has 32
// columns.
//
//     along    weights x samples: 3 products, one for each byte of a weight, give exact sums of 4 bytes
//     down     weights x those bytes, straight from the registers where the first pass left them
//
//                       byte of a sum   3 2 1 0
//     byte of a weight  2               # # # .     # always
//                       1               # # . .     . only for a patch of 16 x 16 in which those leave a
//                       doubt 0               # . . .
//
// With all twelve, a Gaussian is exact, so flat areas and ties cost no redo.
#include "runtime/tensor_cores.cuh"
#include "variants/common/row_bands.cuh"
#include "variants/filter/both_operators.cuh"
#include "variants/filter/smoothing_plan.hpp"
#include "variants/filter/warp_redo.cuh"

namespace pixelproof::tensor_separable_filter {
namespace {

constexpr int side = 16;    ///< Of a patch.
constexpr int patches = 2;  ///< For each warp.
constexpr int digits = 3;
constexpr int sum_bytes = 4;
constexpr int step_length = 32;  ///< What a product sums over.

__host__ __device__ constexpr int steps_for(int span) { return ceil_div(side + span - 1, step_length); }

/// A window and its plan, for each image.
struct Smoothing {
  CarriedProblem carried;
  Varying<SmoothingPlan> plans;
  int steps_along;
};

/// A lane's part of one band of a patch's first sums: by half of the columns, then by byte. A word has rows 2
/// t, 2 t + 1, 2 t + 8 and 2 t + 9.
struct RowSums {
  unsigned words[2][sum_bytes];
};

/// Row m of a matrix of the first pass is this column of its patch. So a lane ends with four in a row.
__device__ int column_of(int m) { return m % 8 / 2 * 4 + m / 8 * 2 + m % 2; }

/// Each lane's part of a matrix for each step and digit. `weight(m, k)` is at row m and column k.
template <class Weight>
__device__ void expand(uint4* matrices, int steps, Weight weight) {
#pragma unroll 1
  for (int index = thread_rank(); index < steps * warp_size * 4; index += static_cast<int>(blockDim.x)) {
    const int step = index / (warp_size * 4);
    const int lane = index / 4 % warp_size;
    const int word = index % 4;
    unsigned four[4];
#pragma unroll
    for (int i = 0; i < 4; ++i)
      four[i] = weight(lane / 4 + word % 2 * 8, step * step_length + word / 2 * 16 + lane % 4 * 4 + i);
#pragma unroll
    for (int digit = 0; digit < digits; ++digit)
      reinterpret_cast<unsigned*>(matrices + (step * digits + digit) * warp_size + lane)[word] =
          gather_bytes(four[0], four[1], four[2], four[3], digit);
  }
}

__device__ unsigned joined(int low, int middle, int high) {
  return (static_cast<unsigned>(high) * 256 + middle) * 256 + low;
}

/// The first pass. `places` are where this lane's rows g and g + 8 start, for its warp.
__device__ void sum_along(const uint8_t* ring, const int (&places)[2], const uint4* matrices, int steps,
                          RowSums (&bytes)[patches]) {
  unsigned sums[patches][2][4];  // By half of the columns, then by row.
  const bool is_aligned = __all_sync(all_lanes, ((places[0] | places[1]) & 3) == 0);
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const unsigned* words = reinterpret_cast<const unsigned*>(ring + (places[half] & -4)) + lane_t();
    const auto read = [&](int at) {
      return is_aligned ? words[at] : __funnelshift_r(words[at], words[at + 1], 8 * places[half]);
    };
    int4 planes[patches][digits];
    unsigned last = read(0);
    const auto add_step = [&](int step, bool is_first) {
      const unsigned samples[] = {last, read(8 * step + 4), read(8 * step + 8)};
      last = samples[2];
#pragma unroll
      for (int digit = 0; digit < digits; ++digit) {
        const uint4 weights = matrices[(step * digits + digit) * warp_size];
#pragma unroll
        for (int patch = 0; patch < patches; ++patch)
          planes[patch][digit] = multiply_unsigned(weights, {samples[patch], samples[patch + 1]},
                                                   is_first ? int4{} : planes[patch][digit]);
      }
    };
    add_step(0, true);
#pragma unroll 1
    for (int step = 1; step < steps; ++step) add_step(step, false);
#pragma unroll
    for (int patch = 0; patch < patches; ++patch) {
      const auto& [low, middle, high] = planes[patch];
      sums[patch][0][2 * half] = joined(low.x, middle.x, high.x);
      sums[patch][0][2 * half + 1] = joined(low.y, middle.y, high.y);
      sums[patch][1][2 * half] = joined(low.z, middle.z, high.z);
      sums[patch][1][2 * half + 1] = joined(low.w, middle.w, high.w);
    }
  }
#pragma unroll
  for (int i = 0; i < 2 * patches; ++i) transpose_bytes(sums[i / 2][i % 2], bytes[i / 2].words[i % 2]);
}

/// The second pass, over the last few bands of one patch. A lane's outputs go by row g or g + 8, then along
/// it.
template <int steps>
class Patch {
 public:
  static constexpr int outputs = 8;
  using Bands = RowSums[2 * steps];

  __device__ Patch(const Bands& bands, const uint4* matrices, unsigned start)
      : bands_(bands), matrices_(matrices) {
    for_each_output<3>(start,
                       [&](int i, int low, int middle, int high) { values_[i] = joined(low, middle, high); });
  }

  [[nodiscard]] __device__ bool has_doubt(unsigned doubt) const {
    unsigned least = ~0U;
#pragma unroll
    for (const unsigned value : values_) least = lesser(least, value * 256);
    return least < doubt * 256;
  }

  /// Adds the lower products. Returns a bit for each output that is still in doubt.
  __device__ unsigned refine(const SmoothingPlan& plan, Rounding rounding) {
    const unsigned change = plan.fine.start - plan.coarse.start;
    const unsigned doubt = plan.fine.doubt;
    const unsigned tie_mask = doubt == 0 && rounding == Rounding::nearest_even ? ~(1U << 24) : ~0U;
    unsigned doubts = 0;
    for_each_output<0>(0, [&](int i, int low, int middle, int high) {
      middle += low >> 8, high += middle >> 8;
      const unsigned value = values_[i] + change + (high >> 8);
      const bool is_whole = (value * 256 | ((low | middle | high) & 0xff)) == 0;
      values_[i] = is_whole ? value & tie_mask : value;
      // No result is below 0.
      if (value * 256 < doubt * 256 && value >> 24 != 0) doubts |= 1U << i;
    });
    return doubts;
  }

  [[nodiscard]] __device__ unsigned results(int half) const {
    const unsigned* four = values_ + 4 * half;
    return gather_bytes(four[0], four[1], four[2], four[3], 3);
  }

 private:
  /// Calls `visit(i, low, middle, high)` with the sums of the products whose bytes' places add up to
  /// `lowest`, and to the next two.
  template <int lowest, class Visit>
  __device__ void for_each_output(unsigned start, Visit visit) const {
    const auto first = static_cast<int>(start);
    int4 levels[2][3] = {{{first, first, first, first}}, {{first, first, first, first}}};
#pragma unroll
    for (int index = 0; index < steps * digits; ++index) {
      const int step = index / digits;
      const uint4 weights = matrices_[index * warp_size];
#pragma unroll
      for (int each = 0; each < 6; ++each) {
        const int half = each % 2;
        const int byte = lowest + each / 2 - index % digits;
        if (byte < 0 || byte >= sum_bytes) continue;
        int4& level = levels[half][each / 2];
        level = multiply_unsigned(
            weights, {bands_[2 * step].words[half][byte], bands_[2 * step + 1].words[half][byte]}, level);
      }
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const auto& [low, middle, high] = levels[half];
      visit(2 * half, low.x, middle.x, high.x), visit(2 * half + 1, low.y, middle.y, high.y);
      visit(2 * half + 4, low.z, middle.z, high.z), visit(2 * half + 5, low.w, middle.w, high.w);
    }
  }

  const Bands& bands_;
  const uint4* matrices_;
  unsigned values_[outputs];
};

template <int steps_down>
struct Strips {
  static constexpr int threads = 128;
  static constexpr int width = threads / warp_size * patches * side;
  static constexpr int held = 2 * steps_down;
  using Bands = RowBands<threads>;
  using Results = uint4[side][width / vector_bytes + 1];

  /// A shifted word reads one more.
  __host__ __device__ static int readable(int steps_along) {
    return width - side + steps_along * step_length + 4;
  }
  static std::size_t shared_bytes(int steps_along) {
    return (steps_along + steps_down) * digits * warp_size * sizeof(uint4) +
           Bands::ring_bytes(readable(steps_along));
  }

  /// A thread's part in storing a tile, band after band.
  class Store {
   public:
    __device__ Store(const Plane& out, Tile corner, int outputs, int rows)
        : to_(out.row<uint8_t>(corner.y + thread_rank() / team) + corner.x),
          outputs_(outputs),
          rows_left_(rows - thread_rank() / team) {}

    __device__ void next(const Results& results, int64_t pitch) {
      const uint4* row = results[thread_rank() / team];
      const int own = thread_rank() % team;
      if (rows_left_ > 0 && ((misalignment(to_) | outputs_) & (vector_bytes - 1)) != 0) {
        team_store<team, team>(to_, row, outputs_);
      } else if (rows_left_ > 0 && own * vector_bytes < outputs_) {
        reinterpret_cast<uint4*>(to_)[own] = row[own];
      }
      to_ += side * pitch, rows_left_ -= side;
    }

   private:
    static constexpr int team = width / vector_bytes;
    uint8_t* to_;
    int outputs_, rows_left_;
  };
};

/// Aligned rows are read as whole words, if a few more zeros before the weights cost no step.
__device__ int lead_of(Window window, int channels, int steps) {
  const int least = window.anchor_x * channels;
  const int padding = -least & 3;
  return steps_for((window.width - 1) * channels + 1 + padding) <= steps ? least + padding : least;
}

/// A kernel that never redoes has no call, and so needs fewer registers.
constexpr int blocks_wanted(int steps_down, bool may_redo) {
  if (steps_down == 1) return may_redo ? 4 : 5;
  return steps_down == 4 ? 2 : 3;
}

template <int steps_down, bool may_redo>
__global__ void PIXELPROOF_BOUNDS(Strips<steps_down>::threads, blocks_wanted(steps_down, may_redo))
    filter_strips(const __grid_constant__ Smoothing smoothing, const __grid_constant__ Tiling tiling) {
  using Own = Strips<steps_down>;
  __shared__ typename Own::Results shared_results[2];
  __shared__ unsigned plan_words[sizeof(SmoothingPlan) / sizeof(unsigned)];
  const FilterProblem& problem = smoothing.carried.problem;
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  const int steps_along = smoothing.steps_along;
  typename Own::Results* results = held_in_register(shared_results);
  uint4* along = held_in_register(dynamic_shared<uint4>());
  uint4* down = along + steps_along * digits * warp_size;
  uint4* ring_vectors = down + steps_down * digits * warp_size;
  auto* ring = reinterpret_cast<uint8_t*>(ring_vectors);

  // 1. Lay the weights out as matrices.
  const SmoothingPlan& given =
      smoothing.plans.varies ? smoothing.plans.each[in.image] : smoothing.plans.common;
  for (unsigned i = threadIdx.x; i < sizeof plan_words / sizeof(unsigned); i += Own::threads)
    plan_words[i] = reinterpret_cast<const unsigned*>(&given)[i];
  for (int i = thread_rank(); i < Own::Bands::ring_bytes(Own::readable(steps_along)) / vector_bytes;
       i += Own::threads)
    ring_vectors[i] = {};
  __syncthreads();
  const auto& plan = *reinterpret_cast<const SmoothingPlan*>(held_in_register(plan_words));
  const Window window = plan.window;
  const int lead = lead_of(window, in.channels, steps_along);
  const int padding = lead - window.anchor_x * in.channels;
  const int bands_above = ceil_div(window.height - 1, side);
  expand(along, steps_along, [&](int m, int k) {
    const auto sample = static_cast<unsigned>(k - column_of(m) - padding);
    const unsigned i = over_channels(sample, in.channels);
    return i < static_cast<unsigned>(window.width) && i * in.channels == sample ? plan.across[i] : 0;
  });
  expand(down, steps_down, [&](int m, int k) {
    const int j =
        (k / side - (Own::held - 1 - bands_above)) * side + k % 16 / 4 * 2 + k % 4 / 2 * 8 + k % 2 - m;
    return j >= 0 && j < window.height ? plan.down[j] : 0;
  });

  tiling.for_each(out.row_samples(), out.height, [&](Tile tile) {
    const auto outputs = static_cast<int>(lesser<int64_t>(Own::width, out.row_samples() - tile.x));
    const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), out.height - tile.y));
    const int left = warp_rank() * patches * side;
    typename Own::Bands bands(in, problem.border, {tile.x - lead, tile.y - window.anchor_y},
                              padding + outputs + (window.width - 1) * in.channels, rows + window.height - 1,
                              Own::readable(steps_along), ring);
    typename Own::Store store(out, tile, outputs, rows);
    RowSums held[patches][Own::held] = {};
#pragma unroll 1
    for (int band = 0;; ++band) {
      // 2. Wait for a band, and store what the last one completed.
      const int y = (band - bands_above) * side;
      bands.advance(band);
      if (y > 0) store.next(results[~band & 1], out.pitch);
      if (y >= rows) break;
      if (left >= outputs) continue;

      // 3. Sum along its rows.
      RowSums fresh[patches];
      sum_along(ring + left, {bands.place(band, lane_g()), bands.place(band, lane_g() + 8)},
                along + lane_rank(), steps_along, fresh);
#pragma unroll
      for (int patch = 0; patch < patches; ++patch) {
#pragma unroll
        for (int i = 1; i < Own::held; ++i) held[patch][i - 1] = held[patch][i];
        held[patch][Own::held - 1] = fresh[patch];
      }
      if (y < 0) continue;

      // 4. Sum down the columns.
      unsigned doubts = 0;
      const SmoothingPlan::Margins coarse = plan.coarse;
#pragma unroll
      for (int index = 0; index < patches; ++index) {
        Patch<steps_down> patch(held[index], down + lane_rank(), coarse.start);
        if (__any_sync(all_lanes, patch.has_doubt(coarse.doubt)))
          doubts |= patch.refine(plan, problem.rounding) << 8 * index;
#pragma unroll
        for (int half = 0; half < 2; ++half)
          reinterpret_cast<unsigned*>(
              &results[band & 1][lane_g() + 8 * half][left / side + index])[lane_t()] = patch.results(half);
      }
      if (!may_redo || plan.fine.doubt == 0) continue;

      // 5. Redo what the weights' own rounding leaves in doubt.
      for_each_doubt_in_warp(doubts, [&](int lane, int bit) {
        const int x = left + bit / 8 * side + lane % 4 * 4 + bit % 4;
        const int row = lane / 4 + bit / 4 % 2 * 8;
        if (x >= outputs || y + row >= rows) return;
        const double value =
            redo_in_warp<Types<Type::u8>>(smoothing.carried, tiling, tile.x + x, tile.y + y + row);
        if (lane == lane_rank())
          reinterpret_cast<uint8_t*>(results[band & 1][row])[x] = narrow<uint8_t>(value, problem.rounding);
      });
    }
    __syncthreads();
  });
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

void run(const FilterProblem& problem, Context& context) {
  const std::vector<SmoothingPlan> plans = SmoothingPlan::all_of(problem);
  const bool varies = problem.window.varies;
  const Smoothing smoothing{{problem, context},
                            {plans.front(), varies, varies ? context.upload<SmoothingPlan>(plans) : nullptr},
                            steps_along(problem)};
  const bool is_exact = std::ranges::all_of(plans, &SmoothingPlan::is_exact);
  with_steps_down(problem, [&](auto steps_down) {
    using Own = Strips<steps_down.value>;
    const auto kernel =
        is_exact ? filter_strips<steps_down.value, false> : filter_strips<steps_down.value, true>;
    const std::size_t shared = Own::shared_bytes(smoothing.steps_along);
    const int rows =
        strip_height(problem.out, Own::width, resident_blocks(context, kernel, Own::threads, shared), side,
                     384 + 8 * problem.window.common.window.height);
    const Tiling tiling = Tiling::of_samples(problem.out, Own::width, ceil_div(rows, side) * side);
    launch(context, {tiling.blocks(), Own::threads, shared}, kernel, smoothing, tiling);
  });
}

bool accepts(const FilterProblem& problem) {
  return !SmoothingPlan::all_of(problem).empty() && with_steps_down(problem, [&](auto steps_down) {
    using Own = Strips<steps_down.value>;
    const std::size_t fixed =
        2 * sizeof(typename Own::Results) + sizeof(SmoothingPlan) + Own::Bands::table_bytes();
    return fixed + Own::shared_bytes(steps_along(problem)) + 256 <= most_shared_bytes();
  });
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
