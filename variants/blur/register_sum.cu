// A warp has 8 rows of 512 outputs, and a lane 16 of each row, all in registers (see register_rows.cuh).
//
//     a lane's row    | word | . . . . . . . . . . . . . . . . | word |
//     one window           x x x x x      at most five bytes, so it lies in two words
//
// Two dot products add a window's row to its running sum, and two more take it out again.
#include "variants/blur/mean.cuh"
#include "variants/common/byte_divider.cuh"
#include "variants/common/register_rows.cuh"

namespace pixelproof::register_sum_blur {
namespace {

constexpr int rows_per_warp = 8;

/// A row's bytes, from the first of this lane's first window on.
struct WindowRow {
  unsigned words[row_words - 1];

  template <class Rows>
  __device__ void read(const Rows& rows, int y, int left) {
    unsigned whole[row_words];
    rows.read(y, whole);
#pragma unroll
    for (int i = 0; i < row_words - 1; ++i)
      words[i] = __byte_perm(whole[i], whole[i + 1], 0x3210 + 0x1111 * (halo_bytes - left));
  }

  /// `taps` has a signed byte for each byte of the window.
  __device__ void add_to(unsigned (&sums)[vector_bytes], uint64_t taps) const {
#pragma unroll
    for (int i = 0; i < vector_bytes; ++i) {
      const uint64_t placed = taps << 8 * (i % 4);
      const int first = dot_bytes(words[i / 4], static_cast<unsigned>(placed), static_cast<int>(sums[i]));
      sums[i] = dot_bytes(words[i / 4 + 1], static_cast<unsigned>(placed >> 32), first);
    }
  }
};

/// Stores the first `wanted` rows of this lane's means.
template <int height, int count>
__device__ void store_means(const RegisterRows<uint8_t, count>& loaded, int left, uint64_t ones,
                            const ByteDivider& divider, uint8_t* to, int64_t pitch, int wanted) {
  WindowRow rows[count];
  unsigned sums[vector_bytes];
#pragma unroll
  for (unsigned& sum : sums) sum = divider.bias();
#pragma unroll
  for (int y = 1 - height; y < rows_per_warp; ++y) {
    // 2. A row enters the sums.
    rows[y + height - 1].read(loaded, y + height - 1, left);
    rows[y + height - 1].add_to(sums, ones);
    if (y < 0) continue;
    // 3. Divide and store.
    const uint4 means = divider.bytes(sums);
    if (y < wanted) *reinterpret_cast<uint4*>(to) = means;
    to += pitch;
    // 4. A row leaves.
    if (y + 1 < rows_per_warp) rows[y].add_to(sums, ones * 0xff);
  }
}

/// `ones` has a 1 in each byte that a window's row covers.
template <int height>
__global__ void PIXELPROOF_BOUNDS(register_threads, 5)
    blur_registers(BlurProblem problem, Tiling tiling, ByteDivider divider, uint64_t ones) {
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  const Window window = problem.window.common;
  for_each_warp_tile(tiling, out, [&](Tile tile) {
    // 1. Load every row.
    const RegisterRows<uint8_t, rows_per_warp + height - 1> loaded(in, problem.border, tile.x,
                                                                   tile.y - window.anchor_y);
    // Straight code, since jumping over the other modes in each row outruns the instruction cache.
    divider.with_known_mode([&](const ByteDivider& known) {
      store_means<height>(loaded, window.anchor_x * in.channels, ones, known,
                          out.row<uint8_t>(tile.y) + tile.x + lane_rank() * vector_bytes, out.pitch,
                          static_cast<int>(loaded.has_vector() ? out.height - tile.y : 0));
    });
  });
}

bool accepts(const BlurProblem& problem) {
  const Window window = problem.window.common;
  return problem.in.type == Type::u8 && !problem.window.varies &&
         (window.height == 3 || window.height == 5) &&
         (window.width - 1) * problem.in.plane_channels() <= halo_bytes &&
         fits_registers(window, problem.in, problem.out);
}

void run(const BlurProblem& problem, Context& context) {
  const Window window = problem.window.common;
  uint64_t ones = 0;
  for (int i = 0; i < window.width; ++i) ones |= uint64_t{1} << 8 * i * problem.in.plane_channels();
  const Tiling tiling = register_tiles<uint8_t>(problem.out, rows_per_warp);
  launch(context, {tiling.blocks(), register_threads},
         window.height == 3 ? blur_registers<3> : blur_registers<5>, problem, tiling,
         ByteDivider(window.width * window.height, problem.rounding), ones);
}

const Registration register_sum(Variant<BlurProblem>{
    .info = {.name = "register-sum",
             .idea = "A warp loads all its rows into registers at once, and sums them by dot products.",
             .inputs =
                 "u8 in aligned rows of whole vectors, with one window of 3 or 5 rows by up to 5 samples",
             .aim = {{"size", "3"}, {"size", "5"}, {"size", "2x3"}, {"size", "4x5"}, {"size", "1x5"}}},
    .accepts = accepts,
    .run = run,
});

}  // namespace
}  // namespace pixelproof::register_sum_blur
