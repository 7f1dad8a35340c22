// Without labels, a thread loads whole vectors, and keeps sums for each of four ways.
//
//     samples   r g r g r g r g ...        r g b r g b ...      three channels are spread out to four
//     way       0 1 2 3 0 1 2 3            0 1 2 0 1 2
//
// A unit is one vector, or three for three channels. The few pixels of a row that lie before and after its
// units are its edges.
#include "variants/common/groups.cuh"
#include "variants/label_stats/load_once.cuh"
#include "variants/label_stats/waves.cuh"
#include "variants/measure/way_sums.cuh"

namespace pixelproof {
namespace whole_measure {
namespace {

/// A block has a copy of each channel's sums for each lane, which thus gets about 2^13 samples of a tile.
constexpr int copies = warp_size;
constexpr int most_tile_pixels = 1 << 18;

__device__ int block_threads() { return static_cast<int>(blockDim.x); }

/// A plane's rows, where packed ones count as one.
struct UnitRows {
  __host__ __device__ UnitRows(const Batch& in, const Plane& plane)
      : bytes_shift(size_of(in.type) / 2),
        pixel_bytes(plane.channels << bytes_shift),
        is_triple(plane.channels == 3) {
    const bool is_packed = plane.pitch == int64_t{plane.width} * pixel_bytes;
    const unsigned width = is_packed ? plane.width * plane.height : plane.width;
    rows = is_packed ? 1 : plane.height;
    const bool is_aligned = misalignment(plane.data) == 0 && (rows == 1 || plane.pitch % vector_bytes == 0);
    const int unit_shift = 4 - bytes_shift - (is_triple ? 0 : plane.channels / 2);
    unit_pixels = 1U << unit_shift;
    units = (width - (is_aligned ? 0 : lesser(unit_pixels - 1, width))) >> unit_shift;
    edges = width - units * unit_pixels;
  }

  /// The bytes before a row's first pixel that starts a vector. 3 x 11 is 1, modulo 16.
  [[nodiscard]] __device__ unsigned head_bytes(const std::byte* row) const {
    const unsigned gap = (0 - misalignment(row)) & (vector_bytes - 1);
    return is_triple ? gap * 11 % vector_bytes * 3 : gap;
  }

  int bytes_shift, pixel_bytes;
  bool is_triple;
  unsigned rows, unit_pixels;
  unsigned units, edges;  ///< Of each row.
};

/// Three vectors of three channels become four of four.
template <class T>
__device__ void spread_triples(unsigned (&words)[4 * in_flight]) {
  constexpr int bytes = sizeof(T);
#pragma unroll
  for (int word = 4 * in_flight - 1; word >= 0; --word) {
    const int from = word / bytes * 3 * bytes + word % bytes * 4;
    words[word] =
        __funnelshift_r(words[lesser(from / 4, 11)], words[lesser(from / 4 + 1, 11)], 8 * (from % 4));
  }
}

/// The block's sums of each channel.
template <class Held>
class BlockSums {
 public:
  /// By the whole block.
  __device__ static void clear(int channels) {
    __syncthreads();  // The last tile's sums may still be in use.
    for (int i = thread_rank(); i < channels * copies / 4 * words_each; i += block_threads())
      memory()[i] = {};
    __syncthreads();
  }

  [[nodiscard]] __device__ static SharedSums of(int channel, int copy) {
    return SharedSums(reinterpret_cast<unsigned*>(memory()) + (channel * copies + copy) * words_each);
  }

  __device__ __attribute__((noinline)) static void add(Held held, int channel, int copy, LimbLayout layout) {
    if (held.count != 0) of(channel, copy).add(held, layout);
  }

 private:
  static constexpr int words_each = SharedSums::words_for(Held::most_limbs);

  __device__ static uint4* memory() {
    __shared__ uint4 vectors[ways * copies / 4 * words_each];
    return vectors;
  }
};

/// The share of a plane's items that goes with a tile's share of its pixels. Cuts are at multiples of `step`,
/// and rounding only moves them.
struct Share {
  __device__ Share(unsigned items, unsigned step, unsigned pixels, unsigned first_pixel,
                   unsigned tile_pixels) {
    const float ratio = static_cast<float>(items) / (static_cast<float>(pixels) * static_cast<float>(step));
    const auto cut = [&](unsigned pixel) {
      return pixel >= pixels ? items
                             : lesser(__float2uint_rn(static_cast<float>(pixel) * ratio) * step, items);
    };
    first = cut(first_pixel), end = cut(first_pixel + tile_pixels);
  }

  unsigned first, end;
};

/// A thread's units of a share. The next are always on their way.
class UnitReader {
 public:
  __device__ UnitReader(const Plane& plane, const UnitRows& rows, Share share)
      : rows_(rows), pitch_(plane.pitch), left_(static_cast<int>(share.end - share.first) - thread_rank()) {
    if (left_ <= 0) return;
    const unsigned index = share.first + threadIdx.x;
    unit_ = index % rows.units, row_ = plane.data + index / rows.units * pitch_;
    units_on_ = block_threads() % rows.units, bytes_on_ = block_threads() / rows.units * pitch_;
    load();
  }

  /// Returns how many vectors it gives, and 0 at the end.
  template <class T>
  __device__ int take(unsigned (&words)[4 * in_flight]) {
    const int vectors = vectors_;
    memcpy(words, words_, sizeof words);
    load();
    if (rows_.is_triple) spread_triples<T>(words);
    return vectors;
  }

 private:
  __device__ void load() {
    const auto load_vector = [&](int vector, int64_t place) {
      const uint4 loaded = load_once(reinterpret_cast<const uint4*>(row_ + rows_.head_bytes(row_)) + place);
      memcpy(words_ + 4 * vector, &loaded, sizeof loaded);
    };
    const auto move_on = [&] {
      left_ -= block_threads(), unit_ += units_on_, row_ += bytes_on_;
      if (unit_ >= rows_.units) unit_ -= rows_.units, row_ += pitch_;
    };
    vectors_ = 0;
    if (left_ <= 0) return;
    if (rows_.is_triple) {
#pragma unroll
      for (int vector = 0; vector < 3; ++vector) load_vector(vector, int64_t{unit_} * 3 + vector);
      vectors_ = in_flight;
      return move_on();
    }
#pragma unroll
    for (int vector = 0; vector < in_flight; ++vector, move_on()) {
      if (left_ > 0) load_vector(vector, unit_), ++vectors_;
    }
  }

  const UnitRows& rows_;
  int64_t pitch_;
  int left_;  ///< Of the share's units, from this thread's next one on.
  unsigned unit_ = 0, units_on_ = 0;
  const std::byte* row_ = nullptr;
  int64_t bytes_on_ = 0;
  int vectors_ = 0;
  unsigned words_[4 * in_flight] = {};
};

/// Each thread keeps to one channel.
template <class T, class Held>
__device__ void add_edges(const Plane& plane, const UnitRows& rows, Share share, const LimbLayout& layout) {
  const int lanes_shift = rows.is_triple ? 2 : plane.channels / 2;
  const int channel = thread_rank() & ((1 << lanes_shift) - 1);
  const int copy = (thread_rank() >> lanes_shift) % copies;
  Held held;
#pragma unroll 1
  for (unsigned index = share.first + (threadIdx.x >> lanes_shift);
       index < share.end && channel < plane.channels; index += block_threads() >> lanes_shift) {
    const std::byte* row = plane.row<std::byte>(index / rows.edges);
    int64_t place = index % rows.edges * rows.pixel_bytes;
    if (place >= rows.head_bytes(row)) place += int64_t{rows.units} * rows.unit_pixels * rows.pixel_bytes;
    const auto one = sums_of_one<Held>(reinterpret_cast<const T*>(row + place)[channel]);
    if (!held.try_to_add(one)) BlockSums<Held>::add(std::exchange(held, one), channel, copy, layout);
  }
  if (held.count != 0) BlockSums<Held>::add(held, channel, copy, layout);
}

/// A warp takes a channel, and its lanes the limbs and the extremes. Every block queues at the same sector,
/// so each kind of atomic is one instruction, and one tile counts for all.
template <class Held>
__device__ void add_block(const Measuring& measuring, const Plane& plane, const LimbLayout& layout,
                          int channel, bool counts) {
  const Extremes own = BlockSums<Held>::of(channel, lane_rank()).extremes();
  const unsigned not_least = greatest_among(all_lanes, own.not_least);
  const unsigned greatest = greatest_among(all_lanes, own.greatest);
  int64_t piece = 0;
  if (lane_rank() < layout.limbs()) {
#pragma unroll 8
    for (int copy = 0; copy < copies; ++copy)
      piece += BlockSums<Held>::of(channel, copy).limb(lane_rank(), layout);
  }
  wait_for_earlier_kernels();  // Which only clear the accumulators.
  Accumulator& total = measuring.accumulator(int64_t{plane.image} * measuring.problem.in.channels +
                                             plane.first_channel + channel);
  Extremes& all = total.extremes;
  if (counts && lane_rank() == 0) all.count = plane.width * plane.height;
  if (lane_rank() < 2)
    atomicMax(lane_rank() == 0 ? &all.not_least : &all.greatest, lane_rank() == 0 ? not_least : greatest);
  if (piece != 0) total.sums<Limbs>().add(lane_rank(), piece);
}

template <class T, class Held>
__global__ void PIXELPROOF_BOUNDS(usual_threads, Held::may_round&& Held::terms > 1 ? 2 : 3)
    add_planes(const __grid_constant__ Measuring measuring, Tiling tiling, LimbLayout layout) {
  let_next_kernel_start();
  const Plane plane = measuring.problem.in.plane(tiling.plane());
  const UnitRows rows(measuring.problem.in, plane);
  const unsigned pixels = plane.width * plane.height;
  const auto add_to = [&](int channel, const Held& held) {
    BlockSums<Held>::add(held, channel, lane_rank(), layout);
  };
  const int channel_bits = (plane.channels - 1) | (plane.channels - 1) >> 1;
  const auto spill = [&](const Held& held, int way) { add_to(way & channel_bits, held); };
  tiling.for_each(pixels, 1, [&](Tile tile) {
    const auto share_of = [&](unsigned each_row, unsigned step) {
      return Share(rows.rows * each_row, step, pixels, tile.x, tiling.width());
    };
    UnitReader reader(plane, rows, share_of(rows.units, block_threads() * (rows.is_triple ? 1 : in_flight)));
    BlockSums<Held>::clear(plane.channels);
    if (rows.edges != 0) add_edges<T, Held>(plane, rows, share_of(rows.edges, 1), layout);
    WaySums<T, Held> sums;
    unsigned words[4 * in_flight];
    while (const int vectors = reader.take<T>(words)) sums.add(words, vectors, rows.is_triple, spill);
    __syncwarp();

    // Ways of one channel meet, then warps, and then lanes.
    Held held[] = {sums.of(0), sums.of(1), sums.of(2), sums.of(3)};
    // Each channel is a constant here: ptxas 13.0 folds a choice by the number of channels wrongly.
    const auto join = [&](int way, int other) {
      if (!held[way].try_to_add(held[other])) add_to(way, held[other]);
    };
    if (plane.channels == 1) {
      join(0, 1), join(0, 2), join(0, 3);
    } else if (plane.channels == 2) {
      join(0, 2), join(1, 3);
    }
#pragma unroll
    for (int way = 0; way < ways; ++way) {
      if (way < plane.channels) add_to(way, held[way]);
    }
    __syncthreads();
    for (int channel = warp_rank(); channel < plane.channels; channel += block_threads() / warp_size)
      add_block<Held>(measuring, plane, layout, channel, tile.x == 0);
  });
}

template <class T>
auto kernel_for(bool variance) {
  using Level = std::conditional_t<is_float<T>, float, int>;
  if constexpr (!is_float<T> && sizeof(T) <= 2) {
    return add_planes<T, IntegerSums<true>>;
  } else {
    return variance ? add_planes<T, DoubleSums<Level, true>> : add_planes<T, DoubleSums<Level, false>>;
  }
}

}  // namespace
}  // namespace whole_measure

bool has_long_rows(const Batch& in) {
  int64_t edges = 0;
  const int distinct = in.ragged != nullptr ? in.images : 1;
  for (int image = 0; image < distinct; ++image) {
    const whole_measure::UnitRows rows(in, in.host_plane(image * in.planes_per_image()));
    if (!rows.is_triple && in.alignment < rows.pixel_bytes) return false;
    edges += int64_t{rows.rows} * rows.edges * (in.images / distinct);
  }
  return edges <= in.pixels / 32 + 256;
}

void add_whole_planes(const Measuring& measuring, Context& context) {
  using namespace whole_measure;
  const Batch& in = measuring.problem.in;
  with_type(in.type, [&]<class T>(T) {
    const auto kernel = kernel_for<T>(measuring.problem.variance);
    const auto pixels = ceil_div<int64_t>(in.pixels, in.images);
    // Many small planes get smaller blocks, so that all start at once, and fewer threads start and end.
    const int64_t warps = resident_blocks(context, kernel, usual_threads) * (usual_threads / warp_size);
    const auto threads = static_cast<int>(
        lesser<int64_t>(greater<int64_t>(warps / in.planes(), 2) * warp_size, usual_threads));
    const int64_t blocks = blocks_for_each(in.planes(), ceil_div<int64_t>(pixels, most_tile_pixels),
                                           resident_blocks(context, kernel, threads));
    const int least = threads * in_flight * vector_bytes / (size_of(in.type) * in.plane_channels());
    const auto width = static_cast<int>(greater<int64_t>(ceil_div(pixels, blocks), least));
    const Tiling tiling(in, in.planes(), width, 1, [](const ImageRecord& image) {
      return Extent{int64_t{image.width} * image.height, 1};
    });
    launch_chained(context, {tiling.blocks(), static_cast<unsigned>(threads)}, kernel, measuring, tiling,
                   LimbLayout(measuring.problem));
  });
}

}  // namespace pixelproof
