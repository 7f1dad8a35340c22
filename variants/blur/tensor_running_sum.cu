// One warp walks down a strip of 256 bytes. A row of it is a matrix of 8 segments of 32 bytes.
//
//     band of taps         x    segments    =    sums along the row
//     | 1 1 1 . . . |           | | | |          a lane ends with two words of four outputs
//     | . 1 1 1 . . |           | | | |
//     | . . 1 1 1 . |           | | | |          windows reach into the next 1 to 3 segments
//
// The accumulators run down the strip, and the rows wait in a ring in shared memory until they leave.
// The low and high bytes of 16-bit samples are summed as if they were channels.
#include "runtime/tensor_cores.cuh"
#include "variants/blur/band_dividers.cuh"
#include "variants/blur/row_ring.cuh"
#include "variants/blur/strip.cuh"

namespace pixelproof::tensor_running_sum_blur {
namespace {

constexpr int segment = 32;
constexpr int piece =
    sizeof(uint2);  ///< What a lane reads of a matrix, and how many outputs it has in a row.
constexpr int strip_bytes = warp_size * piece;
constexpr int most_segments = 4;
constexpr int tallest_window = 127;
static_assert(((most_segments - 1) * segment + 1) * tallest_window <= largest_band_area);

/// The windows of a segment of outputs lie within this many, which start at a whole piece.
int segments_needed(const BlurProblem& problem) {
  const Window window = problem.window.common;
  const int pixel_bytes = problem.in.plane_channels() * size_of(problem.in.type);
  const int slack = problem.window.varies ? piece - 1 : -window.anchor_x * pixel_bytes & (piece - 1);
  return 1 + ceil_div(slack + (window.width - 1) * pixel_bytes, segment);
}

/// Where a column of the matrix starts. In this order, neither reads nor writes have bank conflicts.
__device__ int segment_start(int column) {
  return segment * (column % 2 == 0 ? column / 2 : 4 + (column / 2 ^ 2));
}

/// Where the first or second of a lane's two words of outputs lies in the strip.
__device__ int place_of(int word) { return segment_start(lane_rank() % 4 * 2 + word) + lane_rank() / 4 * 4; }

/// Rows are aligned three vectors at a time, which 20 would not suit.
template <class Bits, int segments>
using Ring = RowRing<Bits, greater((strip_bytes + segments * segment) / vector_bytes, 21)>;

/// Bit i says whether the byte `from` + i of a window's row is one of its taps, for i up to 10.
__device__ unsigned taps_from(int from, int width, int pixel_bytes) {
  const unsigned pixels = pixel_bytes == 1   ? 0xffff
                          : pixel_bytes == 2 ? 0x5555
                          : pixel_bytes == 3 ? 0x9249
                          : pixel_bytes == 4 ? 0x1111
                          : pixel_bytes == 6 ? 0x1041
                                             : 0x0101;
  // A multiple of 24 keeps the phase, and makes it positive.
  const int ahead = 240 - from;
  const int phase =
      pixel_bytes % 3 == 0 ? (pixel_bytes == 3 ? ahead % 3 : ahead % 6) : ahead & (pixel_bytes - 1);
  const auto below = [](int bit) { return (1U << clamp_from_zero(bit, 16)) - 1; };
  return pixels << phase & below(width * pixel_bytes - from) & ~below(-from);
}

/// A lane's part of two matrices of sums.
struct Sums {
  int4 each[2];

  /// Those of the bytes of the lane's first or second word of outputs.
  [[nodiscard]] __device__ uint4 of_word(int word) const {
    return word == 0 ? make_uint4(each[0].x, each[0].z, each[1].x, each[1].z)
                     : make_uint4(each[0].y, each[0].w, each[1].y, each[1].w);
  }
};

template <int segments>
class Band {
 public:
  /// The first output's window starts `slack` bytes into what is read.
  __device__ Band(int width, int pixel_bytes, int slack) {
#pragma unroll
    for (int step = 0; step < segments; ++step) {
      // This lane's weights join one piece of a segment to four outputs. `taps` starts at the last one's.
      const unsigned taps = taps_from(
          step * segment + lane_rank() % 4 * piece - (lane_rank() / 4 * 4 + 3) - slack, width, pixel_bytes);
      matrices_[step][0] = matrix(taps >> 2);
      matrices_[step][1] = matrix(taps);
    }
  }

  /// Adds a row, or takes it away. `own` is this lane's first piece of it. The `flipped` bits of each word
  /// are inverted.
  template <int sign>
  __device__ void add(const uint8_t* own, unsigned flipped, Sums& sums) const {
#pragma unroll
    for (int step = 0; step < segments; ++step) {
      const uint2 words = *reinterpret_cast<const uint2*>(own + step * segment);
      const uint2 samples{words.x ^ flipped, words.y ^ flipped};
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        sums.each[i] = sign > 0 ? multiply_unsigned(matrices_[step][i], samples, sums.each[i])
                                : multiply_weights_first(matrices_[step][i], samples, sums.each[i]);
      }
    }
  }

 private:
  /// The shuffle changes nothing, but keeps the compiler from building the band again for every row.
  __device__ static uint4 matrix(unsigned taps) {
    const auto four = [&](int bit) {
      return __shfl_sync(all_lanes,
                         (taps >> bit & 0xf) * (0x00204081 * band_weight) & 0x01010101 * band_weight,
                         lane_rank());
    };
    return {four(1), four(0), four(5), four(4)};
  }

  uint4 matrices_[segments][2];
};

using BatchWords = unsigned[ring_batch][2];

/// Stores a strip's rows, a batch at a time.
class StripStore {
 public:
  /// The strip has `bytes` of each row from `to` on, which is a multiple of `alignment`.
  __device__ StripStore(uint8_t* to, int64_t pitch, int bytes, int alignment)
      : to_(to), pitch_(pitch), bytes_(bytes), by_words_(alignment >= 4 && bytes % 4 == 0) {}

  __device__ void operator()(const BatchWords& words, int rows) {
    uint8_t* to = to_;
    to_ = moved(to_, ring_batch * pitch_);
    if (by_words_ && rows >= ring_batch) {
      const auto store_word = [&](int i) {
        auto* word = reinterpret_cast<unsigned*>(to + place_of(i));
#pragma unroll
        for (int y = 0; y < ring_batch; ++y, word = moved(word, pitch_)) *word = words[y][i];
      };
      if (bytes_ == strip_bytes) {
        store_word(0), store_word(1);
      } else {
        if (place_of(0) < bytes_) store_word(0);
        if (place_of(1) < bytes_) store_word(1);
      }
      return;
    }
#pragma unroll
    for (int y = 0; y < ring_batch; ++y) {
#pragma unroll
      for (int i = 0; i < 2; ++i)
        reinterpret_cast<unsigned*>(staged_ + y * (vectors + 1))[place_of(i) / 4] = words[y][i];
    }
    __syncwarp();
    if (const int y = lane_rank() / lanes; y < rows)
      team_store<lanes, vectors>(moved(to, y * pitch_), staged_ + y * (vectors + 1), bytes_);
  }

 private:
  static constexpr int vectors = strip_bytes / vector_bytes;
  static constexpr int lanes = warp_size / ring_batch;

  __device__ static uint4* staging_rows() {
    __shared__ uint4 rows[ring_batch * (vectors + 1)];
    return held_in_register(rows);
  }

  uint8_t* to_;
  int64_t pitch_;
  int bytes_;
  bool by_words_;
  uint4* staged_ = staging_rows();
};

/// Takes one batch of rows through the window, and gives the lane's words of their means. With no branch
/// between them, one row's division overlaps the next row's products.
template <class Ring, int segments, class Divider>
__device__ void slide(const Ring& ring, const Band<segments>& band, int own, int behind,
                      const Divider& divide, Sums& sums, BatchWords& words) {
#pragma unroll
  for (int i = 0; i < ring_batch; ++i) {
    band.template add<1>(ring.row(i) + own, divide.sign_bits(), sums);
    words[i][0] = divide(sums.of_word(0)), words[i][1] = divide(sums.of_word(1));
    band.template add<-1>(ring.earlier_row(i - behind) + own, divide.sign_bits(), sums);
  }
}

/// A large window's rows leave room for few warps, so each may have more registers.
template <class Divider, int segments>
__global__ void PIXELPROOF_BOUNDS(warp_size, Divider::is_large ? 12 : 16)
    blur_tensor(BlurProblem problem, Tiling tiling) {
  using Bits = Divider::Bits;
  constexpr int bytes = sizeof(Bits);
  const WindowedPlane plane(problem, tiling);
  if (!plane.valid) return;
  const Window window = plane.window;
  const bool aligned = problem.in.alignment == vector_bytes;
  const int pixel_bytes = plane.in.channels * bytes;
  const int left = window.anchor_x * pixel_bytes;
  // Aligned rows start a whole number of segments before the outputs, so that no two copies share a sector.
  // Others start a whole number of vectors before, which leaves the ring its spare vector.
  const int first = -left & ((aligned ? segment : vector_bytes) - 1);
  const int own = first / piece * piece + segment_start(lane_rank() / 4) + lane_rank() % 4 * piece;
  const int behind = window.height - 1;
  const int warm_up = ceil_div(behind, ring_batch) * ring_batch;

  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    const int outputs = outputs_of(plane, tiling, tile);
    const int rows = rows_of(plane, tiling, tile);
    // 1. Start to copy rows, and lay out the band.
    Ring<Bits, segments> ring(plane.in, problem.border, aligned, tile.x - (first + left) / bytes,
                              first / bytes, first / bytes + outputs + (window.width - 1) * plane.in.channels,
                              tile.y - window.anchor_y + behind - warm_up, warm_up + rows, behind);
    const Divider divider(problem, plane.area());
    const Band<segments> band(window.width, pixel_bytes, first % piece);
    const auto bias = static_cast<int>(divider.bias());
    Sums sums{{{bias, bias, bias, bias}, {bias, bias, bias, bias}}};
    StripStore store(reinterpret_cast<uint8_t*>(plane.out.row<Bits>(tile.y) + tile.x), plane.out.pitch,
                     outputs * bytes, problem.out.alignment);
#pragma unroll 1
    for (int y = -warm_up; y < rows; y += ring_batch) {
      // 2. Wait for four rows. Those above the first output only enter.
      ring.advance();
      if (y < 0) {
#pragma unroll
        for (int i = 0; i < ring_batch; ++i) {
          if (y + i >= -behind) band.template add<1>(ring.row(i) + own, divider.sign_bits(), sums);
        }
        continue;
      }
      // 3. Slide, divide and store.
      BatchWords words;
      divider.with_known_mode([&](const auto& known) { slide(ring, band, own, behind, known, sums, words); });
      store(words, rows - y);
    }
  });
}

template <class Divider, int segments = 2>
void run_strips(const BlurProblem& problem, Context& context) {
  using Bits = Divider::Bits;
  if constexpr (segments < most_segments) {
    if (segments_needed(problem) > segments) return run_strips<Divider, segments + 1>(problem, context);
  }
  const int window_height = problem.window.common.height;
  constexpr int width = strip_bytes / sizeof(Bits);
  const auto kernel = blur_tensor<Divider, segments>;
  const std::size_t shared = Ring<Bits, segments>::shared_bytes(window_height - 1);
  const int64_t resident = resident_blocks(context, kernel, warp_size, shared);
  // Each tile first reads a window's height of rows for nothing, so tall windows want tall tiles. But aligned
  // rows wait on memory, which serves short tiles faster.
  const int usual_if_aligned = window_height <= 5 ? 16 : 36;
  const int usual = problem.in.alignment == vector_bytes ? usual_if_aligned : 48 + 4 * window_height;
  const int height = strip_height(problem.out, width, resident, greater(ring_batch, window_height / 2),
                                  greater(usual, window_height * window_height / 6));
  const Tiling tiling = Tiling::of_samples(problem.out, width, ceil_div(height, ring_batch) * ring_batch);
  launch(context, {tiling.blocks(), warp_size, shared}, kernel, problem, tiling);
}

void run(const BlurProblem& problem, Context& context) {
  const Window window = problem.window.common;
  if (problem.in.type != Type::u8) return run_strips<BandShortDivider>(problem, context);
  with_flag(window.width * window.height > largest_small_area,
            [&](auto large) { run_strips<BandByteDivider<large.value>>(problem, context); });
}

const Registration tensor_running_sum(Variant<BlurProblem>{
    .info = {.name = "tensor-running-sum",
             .idea = "The int8 tensor cores sum along the row, and their accumulators run down the column.",
             .inputs = "u8, u16 and s16, with a window of up to about 90 bytes across and 127 rows"},
    .accepts =
        [](const BlurProblem& problem) {
          return has_integer_samples(problem) && size_of(problem.in.type) <= 2 &&
                 segments_needed(problem) <= most_segments &&
                 problem.window.common.height <= tallest_window &&
                 std::cmp_less_equal(
                     Ring<uint8_t, most_segments>::shared_bytes(problem.window.common.height - 1),
                     most_shared_bytes());
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::tensor_running_sum_blur
