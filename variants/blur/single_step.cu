// A small image takes as long as one warp's chain of instructions, most of them fetched from memory for the
// first time. So this kernel is short: a block has a few rows of a strip, and takes them in one step.
//
//     thread   0 1 2 3 ...
//              | | | |       each sums its column of the first window, and slides it down three rows
//              [=====]       then adds the columns beside it, from shared memory
#include <cstdlib>

#include "variants/blur/strip.cuh"

namespace pixelproof::single_step_blur {
namespace {

constexpr int rows = 4;
constexpr int largest_side = 15;
constexpr int most_columns = 160;
constexpr int most_blocks_down = 65'535;

/// Every rounding is symmetric about 0. A tie rounds up. For nearest-even, where that gave an odd quotient, a
/// sum of one less goes down again, and moves nothing else.
class SumDivider {
 public:
  SumDivider(int area, Rounding rounding)
      : by_area_(area),
        half_(rounding == Rounding::toward_zero ? 0 : area / 2),
        ties_to_even_(rounding == Rounding::nearest_even && area % 2 == 0 ? 1 : 0) {}

  template <class T>
  [[nodiscard]] __device__ T mean(int sum) const {
    const int sign = std::is_signed_v<T> && sum < 0 ? -1 : 1;
    const unsigned biased = sum * sign + half_;
    return static_cast<T>(sign * by_area_.quotient(biased - (by_area_.quotient(biased) & ties_to_even_)));
  }

 private:
  IndexDivider by_area_;
  unsigned half_, ties_to_even_;
};

__device__ Plane own_plane(Batch tensor) {
  tensor.ragged = nullptr;  // The compiler then drops that code.
  return tensor.plane(static_cast<int>(blockIdx.z));
}

template <class T>
__global__ void __launch_bounds__(most_columns)
    blur_step(BlurProblem problem, int outputs, SumDivider divider) {
  constexpr int in_flight = 8;
  struct alignas(vector_bytes) Sums {
    int each[rows];
  };
  __shared__ Sums columns[most_columns];
  const Plane in = own_plane(problem.in);
  const Window window = problem.window.common;
  const int x = static_cast<int>(blockIdx.x) * outputs + thread_rank();
  const int y = static_cast<int>(blockIdx.y) * rows;
  // 1. Each lane takes one row through the border.
  const Column<T> column(in, problem.border, x - window.anchor_x * in.channels);
  const int source = border_index(y - window.anchor_y + lane_rank(), in.height, problem.border.mode);
  constexpr int no_row = INT32_MIN;
  const int own_offset = source == outside ? no_row : source * static_cast<int>(in.pitch);
  const auto sample = [&](int row, bool is_wanted = true) -> int {
    const int offset = __shfl_sync(all_lanes, own_offset, row);
    const int constant = is_wanted ? column[outside] : 0;
    return is_wanted && offset != no_row && !column.is_constant() ? *moved(column.top(), offset) : constant;
  };
  // 2. Sum down the column.
  int entering[rows - 1];
  int leaving[rows - 1];
#pragma unroll
  for (int i = 0; i < rows - 1; ++i) entering[i] = sample(window.height + i), leaving[i] = sample(i);
  Sums sums{};
#pragma unroll 1
  for (int first = 0; first < window.height; first += in_flight) {
    int samples[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) samples[i] = sample(first + i, first + i < window.height);
#pragma unroll
    for (const int one : samples) sums.each[0] += one;
  }
#pragma unroll
  for (int i = 1; i < rows; ++i) sums.each[i] = sums.each[i - 1] + entering[i - 1] - leaving[i - 1];
  columns[thread_rank()] = sums;
  __syncthreads();
  if (thread_rank() >= outputs || x >= in.row_samples()) return;
  // 3. Sum along the row, divide and store.
#pragma unroll 1
  for (int i = 1; i < window.width; ++i) {
    const Sums beside = columns[thread_rank() + i * in.channels];
#pragma unroll
    for (int row = 0; row < rows; ++row) sums.each[row] += beside.each[row];
  }
  const Plane out = own_plane(problem.out);
  T* to = out.row<T>(y) + x;
#pragma unroll
  for (int row = 0; row < rows; ++row, to = moved(to, out.pitch)) {
    if (y + row < out.height) *to = divider.mean<T>(sums.each[row]);
  }
}

bool accepts(const BlurProblem& problem) {
  const Window window = problem.window.common;
  return has_integer_samples(problem) && size_of(problem.in.type) <= 2 && !problem.window.varies &&
         greater(window.width, window.height) <= largest_side && problem.in.ragged == nullptr &&
         problem.out.ragged == nullptr &&
         greater(problem.in.planes(), greater(problem.in.widest, problem.in.tallest)) <= most_blocks_down &&
         std::abs(problem.in.first.row_pitch) <= INT32_MAX / problem.in.tallest;
}

void run(const BlurProblem& problem, Context& context) {
  const Window window = problem.window.common;
  const auto [columns, outputs, cost] =
      strip_width(problem, problem.in.plane_channels(), most_columns, 2048, [](int) { return 1.0; });
  const dim3 grid(ceil_div(problem.in.widest * problem.in.plane_channels(), outputs),
                  ceil_div(problem.in.tallest, rows), problem.in.planes());
  with_type_among(Types<Type::u8, Type::u16, Type::s16>{}, problem.in.type, [&]<class T>(T) {
    launch(context, {grid, static_cast<unsigned>(columns)}, blur_step<T>, problem, outputs,
           SumDivider(window.width * window.height, problem.rounding));
  });
}

const Registration single_step(Variant<BlurProblem>{
    .info = {.name = "single-step",
             .idea =
                 "A short kernel for small images: a block sums four rows of a strip, down and then across.",
             .inputs = "tensors of u8, u16 and s16 with sides below 65,536, and one window of up to 15 x 15"},
    .accepts = accepts,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::single_step_blur
