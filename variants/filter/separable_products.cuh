// One warp's two passes, as products of byte matrices.
//
//     along    weights x samples: 3 products, one for each byte of a weight, give exact sums of 4 bytes
//     down     weights x those bytes, straight from the registers where the first pass left them
//
//                       byte of a sum   3 2 1 0
//     byte of a weight  2               # # # .     # always
//                       1               # # . .     . only for a patch of 16 x 16 in which those leave a
//                       0               # . . .     doubt
//
// With all twelve, a Gaussian is exact, so flat areas and ties cost no redo.
#pragma once

#include "runtime/tensor_cores.cuh"
#include "variants/common/vectors.cuh"
#include "variants/filter/smoothing_plan.hpp"

namespace pixelproof::tensor_separable_filter {

constexpr int side = 16;    ///< Of a patch.
constexpr int patches = 2;  ///< For each warp.
constexpr int digits = 3;
constexpr int sum_bytes = 4;
constexpr int step_length = 32;  ///< What a product sums over.
constexpr int step_vectors = digits * warp_size;

__host__ __device__ constexpr int steps_for(int span) { return ceil_div(side + span - 1, step_length); }

/// A lane's part of one band of a patch's first sums: by half of the columns, then by byte. A word has rows
/// 2 t, 2 t + 1, 2 t + 8 and 2 t + 9.
struct RowSums {
  unsigned words[2][sum_bytes];
};

/// Row m of a matrix of the first pass is this column of its patch. So a lane ends with four in a row.
__device__ inline int column_of(int m) { return m % 8 / 2 * 4 + m / 8 * 2 + m % 2; }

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

__device__ inline unsigned joined(int low, int middle, int high) {
  return (static_cast<unsigned>(high) * 256 + middle) * 256 + low;
}

/// The first pass. `rows` are where this lane's rows g and g + 8 start, for its warp, in `ring`.
template <bool is_aligned>
__device__ void sum_along(const uint8_t* ring, int2 rows, const uint4* matrices, int steps,
                          RowSums (&bytes)[patches]) {
  const auto read = [&](int half, int at) {
    const int place = half == 0 ? rows.x : rows.y;
    const unsigned* words = reinterpret_cast<const unsigned*>(ring + (is_aligned ? place : place & -4)) + at;
    return is_aligned ? words[0] : __funnelshift_r(words[0], words[1], 8 * place);
  };
  int4 planes[patches][2][digits];
  const auto add_step = [&](int step, bool is_first) {
    uint2 samples[patches][2];
#pragma unroll
    for (int i = 0; i < 2 * patches; ++i)
      samples[i / 2][i % 2] = {read(i % 2, 8 * step + i / 2 * 4), read(i % 2, 8 * step + i / 2 * 4 + 4)};
#pragma unroll
    for (int digit = 0; digit < digits; ++digit) {
      const uint4 weights = matrices[(step * digits + digit) * warp_size];
#pragma unroll
      for (int i = 0; i < 2 * patches; ++i) {
        int4& plane = planes[i / 2][i % 2][digit];
        plane = multiply_unsigned(weights, samples[i / 2][i % 2], is_first ? int4{} : plane);
      }
    }
  };
  add_step(0, true);
#pragma unroll 1
  for (int step = 1; step < steps; ++step) add_step(step, false);
#pragma unroll
  for (int patch = 0; patch < patches; ++patch) {
    unsigned sums[2][4];  // By half of the columns, then by row.
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const auto& [low, middle, high] = planes[patch][half];
      sums[0][2 * half] = joined(low.x, middle.x, high.x);
      sums[0][2 * half + 1] = joined(low.y, middle.y, high.y);
      sums[1][2 * half] = joined(low.z, middle.z, high.z);
      sums[1][2 * half + 1] = joined(low.w, middle.w, high.w);
    }
    transpose_bytes(sums[0], bytes[patch].words[0]), transpose_bytes(sums[1], bytes[patch].words[1]);
  }
}

/// The second pass, over the last few bands of one patch. A lane's outputs go by row g or g + 8, then along
/// it.
template <int steps>
class Patch {
 public:
  static constexpr int outputs = 8;
  using Bands = RowSums[2 * steps];

  __device__ Patch(const Bands& bands, const uint4* matrices, int4 starts)
      : bands_(bands), matrices_(matrices) {
    for_each_output<3>(starts, [&](int i, int low, int middle, int high) {
      values_[i] = high * 256 + (middle + (static_cast<unsigned>(low) >> 8)), last_bytes_[i] = low;
    });
  }

  /// In steps of 2^-16.
  [[nodiscard]] __device__ unsigned least_fraction() const {
    const unsigned some = __vimin3_u16x2(values_[0], values_[1], values_[2]);
    const unsigned more = __vimin3_u16x2(values_[3], values_[4], values_[5]);
    return __vimin3_u16x2(some, more, __vminu2(values_[6], values_[7])) & 0xffff;
  }

  /// Adds the lower products. Returns a bit for each output that is still in doubt.
  __device__ unsigned refine(const SmoothingPlan& plan, Rounding rounding) {
    const unsigned change = plan.fine.start - plan.coarse.start;
    const unsigned doubt = plan.fine.doubt;
    const unsigned tie_mask = doubt == 0 && rounding == Rounding::nearest_even ? ~(1U << 24) : ~0U;
    unsigned doubts = 0;
    for_each_output<0>({}, [&](int i, int low, int middle, int high) {
      middle += low >> 8, high += middle >> 8;
      const unsigned value = __byte_perm(last_bytes_[i], values_[i], 0x6540) + change + (high >> 8);
      const bool is_whole = (value * 256 | ((low | middle | high) & 0xff)) == 0;
      values_[i] = (is_whole ? value & tie_mask : value) >> 8;
      // No result is below 0.
      if (value * 256 < doubt * 256 && value >> 24 != 0) doubts |= 1U << i;
    });
    return doubts;
  }

  [[nodiscard]] __device__ unsigned results(int half) const {
    const unsigned* four = values_ + 4 * half;
    return gather_bytes(four[0], four[1], four[2], four[3], 2);
  }

 private:
  /// Calls `visit(i, low, middle, high)` with the sums of the products whose bytes' places add up to
  /// `lowest`, and to the next two.
  template <int lowest, class Visit>
  __device__ void for_each_output(int4 starts, Visit visit) const {
    int4 levels[2][3] = {{starts}, {starts}};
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
  unsigned values_[outputs];  ///< With 16 fraction bits.
  int last_bytes_[outputs];   ///< The lowest byte has the next eight.
};

}  // namespace pixelproof::tensor_separable_filter
