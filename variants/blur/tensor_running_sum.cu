// One warp walks down a strip of 256 bytes. A row of it is a matrix of 8 segments of 32 bytes.
//
//     band of ones         x    segments    =    sums along the row
//     | 1 1 1 . . . |           | | | |          a lane ends with two words of four outputs
//     | . 1 1 1 . . |           | | | |
//     | . . 1 1 1 . |           | | | |          windows reach into the next 1 to 3 segments
//
// The accumulators run down the strip, and the rows wait in a ring in shared memory until they leave.
#include "runtime/tensor_cores.cuh"
#include "variants/blur/mean.cuh"
#include "variants/blur/row_ring.cuh"
#include "variants/common/byte_divider.cuh"

namespace pixelproof::tensor_running_sum_blur {
namespace {

constexpr int segment = 32;
constexpr int piece =
    sizeof(uint2);  ///< What a lane reads of a matrix, and how many outputs it has in a row.
constexpr int strip_bytes = warp_size * piece;
constexpr int most_segments = 4;
constexpr int tallest_window = 127;

/// The windows of a segment of outputs lie within this many, which start at a whole piece.
int segments_needed(const BlurProblem& problem) {
  const Window window = problem.window.common;
  const int channels = problem.in.plane_channels();
  const int slack = problem.window.varies ? piece - 1 : -window.anchor_x * channels & (piece - 1);
  return 1 + ceil_div(slack + (window.width - 1) * channels, segment);
}

/// Where a column of the matrix starts. In this order, neither reads nor writes have bank conflicts.
__device__ int segment_start(int column) {
  return segment * (column % 2 == 0 ? column / 2 : 4 + (column / 2 ^ 2));
}

/// Where the first or second of a lane's two words of outputs lies in the strip.
__device__ int place_of(int word) { return segment_start(lane_rank() % 4 * 2 + word) + lane_rank() / 4 * 4; }

/// The ring's rows start a whole number of segments before the outputs, so that no two copies share a sector.
template <int segments, bool aligned>
using Ring = RowRing<(strip_bytes + segments * segment) / vector_bytes, aligned>;

template <int segments, bool aligned>
class RunningSums {
 public:
  /// The first output's window starts `slack` bytes into what is read.
  __device__ RunningSums(int width, int channels, int slack, int bias) {
    entered_[0] = entered_[1] = {bias, bias, bias, bias};
#pragma unroll
    for (int step = 0; step < segments; ++step) {
      // This lane's weights join one piece of a segment to four outputs. `taps` starts at the last one's.
      const int from = step * segment + lane_rank() % 4 * piece - (lane_rank() / 4 * 4 + 3) - slack;
      const int end = lesser(width * channels, from + piece + 3);
      unsigned taps = 0;
#pragma unroll 1
      for (int at = ceil_div(greater(from, 0), channels) * channels; at < end; at += channels)
        taps |= 1U << (at - from);
      bands_[step][0] = band(taps >> 2);
      bands_[step][1] = band(taps);
    }
  }

  /// `own` is this lane's first piece of a row.
  __device__ void enter(const uint8_t* own) { add(own, entered_); }
  __device__ void leave(const uint8_t* own) { add(own, left_); }

  __device__ void copy_to(unsigned* sums) const {
#pragma unroll
    for (int i = 0; i < 2; ++i, sums += 2) {
      sums[0] = entered_[i].x - left_[i].x, sums[1] = entered_[i].z - left_[i].z;
      sums[4] = entered_[i].y - left_[i].y, sums[5] = entered_[i].w - left_[i].w;
    }
  }

 private:
  /// The shuffle changes nothing, but keeps the compiler from building the band again for every row.
  __device__ static uint4 band(unsigned taps) {
    const auto four = [&](int bit) {
      return __shfl_sync(all_lanes, (taps >> bit & 0xf) * 0x00204081 & 0x01010101, lane_rank());
    };
    return {four(1), four(0), four(5), four(4)};
  }

  __device__ void add(const uint8_t* own, int4 (&sums)[2]) const {
#pragma unroll
    for (int step = 0; step < segments; ++step) {
      const uint2 samples = Ring<segments, aligned>::read(own, step * segment);
      sums[0] = multiply_weights_first(bands_[step][0], samples, sums[0]);
      sums[1] = multiply_weights_first(bands_[step][1], samples, sums[1]);
    }
  }

  uint4 bands_[segments][2];
  int4 entered_[2]{}, left_[2]{};  ///< Apart, so that neither product waits for the other.
};

__device__ void store_batch(uint8_t* out, int64_t pitch,
                            const std::array<unsigned, std::size_t{2} * ring_batch>& words, int outputs,
                            int rows, bool aligned) {
  constexpr int vectors = strip_bytes / vector_bytes;
  __shared__ uint4 staged[ring_batch][vectors + 1];
  if (aligned && rows >= ring_batch && outputs == strip_bytes) {
#pragma unroll
    for (int i = 0; i < 2 * ring_batch; ++i)
      *reinterpret_cast<unsigned*>(out + place_of(i % 2) + i / 2 * pitch) = words[i];
    return;
  }
#pragma unroll
  for (int i = 0; i < 2 * ring_batch; ++i)
    reinterpret_cast<unsigned*>(staged[i / 2])[place_of(i % 2) / 4] = words[i];
  __syncwarp();
  constexpr int lanes = warp_size / ring_batch;
  if (const int y = lane_rank() / lanes; y < rows)
    team_store<lanes, vectors>(out + y * pitch, staged[y], outputs);
}

/// Takes one batch of rows through the window, and gives the lane's words of their means. With no branch
/// between them, one row's division overlaps the next row's products.
template <int segments, bool aligned>
__device__ auto slide(RunningSums<segments, aligned>& running, const Ring<segments, aligned>& ring, int own,
                      int behind, const ByteDivider& divider) {
  unsigned sums[ring_batch * piece];
#pragma unroll
  for (int i = 0; i < ring_batch; ++i) {
    running.enter(ring.row(i) + own);
    running.copy_to(sums + i * piece);
    running.leave(ring.earlier_row(i - behind) + own);
  }
  return divider.words(sums);
}

template <int segments, bool aligned>
__global__ void PIXELPROOF_BOUNDS(warp_size, segments == 2 ? 16 : 8)
    blur_tensor(BlurProblem problem, Tiling tiling) {
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const Window window = plane.window;
  const int left = window.anchor_x * plane.in.channels;
  const int lead = ceil_div(left, segment) * segment;
  const int first = lead - left;
  const int own = first / piece * piece + segment_start(lane_rank() / 4) + lane_rank() % 4 * piece;
  const int behind = window.height - 1;
  const int warm_up = ceil_div(behind, ring_batch) * ring_batch;

  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const auto outputs = static_cast<int>(lesser<int64_t>(strip_bytes, plane.out.row_samples() - tile.x));
    const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), plane.out.height - tile.y));
    // 1. Start to copy rows, and lay out the band.
    Ring<segments, aligned> ring(plane.in, problem.border, tile.x - lead, first,
                                 first + outputs + (window.width - 1) * plane.in.channels,
                                 tile.y - window.anchor_y + behind - warm_up, warm_up + rows, behind);
    const ByteDivider divider(plane.area(), problem.rounding);
    RunningSums<segments, aligned> running(window.width, plane.in.channels, first % piece,
                                           static_cast<int>(divider.bias()));
    // A loop for each mode: few warps share an SM, so nothing would hide a branch on it.
    divider.with_known_mode([&](const ByteDivider& known) {
#pragma unroll 1
      for (int y = -warm_up; y < rows; y += ring_batch) {
        // 2. Wait for four rows. Those above the first output only enter.
        ring.advance();
        if (y < 0) {
#pragma unroll
          for (int i = 0; i < ring_batch; ++i) {
            if (y + i >= -behind) running.enter(ring.row(i) + own);
          }
          continue;
        }
        // 3. Slide, divide and store.
        const auto words = slide(running, ring, own, behind, known);
        store_batch(plane.out.row<uint8_t>(tile.y + y) + tile.x, plane.out.pitch, words, outputs, rows - y,
                    problem.out.alignment >= 4);
      }
    });
  });
}

template <int segments>
void run(const BlurProblem& problem, Context& context) {
  if constexpr (segments < most_segments) {
    if (segments_needed(problem) > segments) return run<segments + 1>(problem, context);
  }
  const int window_height = problem.window.common.height;
  with_flag(problem.in.alignment == vector_bytes, [&](auto aligned) {
    const auto kernel = blur_tensor<segments, aligned.value>;
    const std::size_t shared = Ring<segments, aligned.value>::shared_bytes(window_height - 1);
    // Each tile first reads a window's height of rows for nothing, so tall windows want tall tiles.
    // Unaligned rows cost more to set up.
    const int height =
        strip_height(problem.out, strip_bytes, resident_blocks(context, kernel, warp_size, shared),
                     greater(ring_batch, window_height / 2),
                     greater(aligned ? 36 : 52, window_height * window_height / 6));
    const Tiling tiling =
        Tiling::of_samples(problem.out, strip_bytes, ceil_div(height, ring_batch) * ring_batch);
    launch(context, {tiling.blocks(), warp_size, shared}, kernel, problem, tiling);
  });
}

const Registration tensor_running_sum(Variant<BlurProblem>{
    .info = {.name = "tensor-running-sum",
             .idea = "The int8 tensor cores sum along the row, and their accumulators run down the column.",
             .inputs = "u8, with a window of up to about 90 samples across and 127 rows"},
    .accepts =
        [](const BlurProblem& problem) {
          return problem.in.type == Type::u8 && segments_needed(problem) <= most_segments &&
                 problem.window.common.height <= tallest_window &&
                 std::cmp_less_equal(
                     Ring<most_segments, false>::shared_bytes(problem.window.common.height - 1),
                     most_shared_bytes());
        },
    .run = run<2>,
});

}  // namespace
}  // namespace pixelproof::tensor_running_sum_blur
