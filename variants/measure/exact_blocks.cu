// A block has a tile 128 pixels wide, and each thread walks down a strip of four.
//
//     lane      0         1         2
//     warp 0  | 7 7 7 7 | 7 7 0 9 | 9 9 9 9 | ...
//     warp 1  | 7 7 7 7 | 7 0 0 0 | 9 9 0 0 | ...
//
// Samples go into registers, one label at a time; into the block's table, when the label changes or a sum
// would round; and into global atomics, about once for each label of the tile.
#include "runtime/intrinsics.cuh"
#include "variants/common/groups.cuh"
#include "variants/measure/held_sums.cuh"

namespace pixelproof::exact_blocks_measure {
namespace {

constexpr int group = 4;
constexpr int tile_width = warp_size * group;
constexpr int warps = usual_threads / warp_size;
constexpr int rows_in_flight = 4;
constexpr int rows_per_step = 16;
using Words = Group<unsigned, group>;

/// A lane's strip of one channel. An image of one row is folded into rows of a tile's width.
class Strip {
 public:
  __device__ Strip(const MeasureProblem& problem, const ChannelOfImage& own, bool is_folded, int64_t x)
      : bytes_(size_of(problem.in.type)), step_(problem.in.plane_channels()) {
    const ImageRecord& in = own.record;
    const ImageRecord labels = problem.has_labels ? problem.labels.image(own.image) : in;
    const bool is_planar = problem.in.layout == Layout::planar;
    samples_ = in.data + own.channel * (is_planar ? in.plane_pitch : bytes_) + x * step_ * bytes_;
    labels_ = labels.data + x * sizeof(unsigned);
    sample_pitch_ = is_folded ? tile_width * step_ * bytes_ : in.row_pitch;
    label_pitch_ = is_folded ? tile_width * sizeof(unsigned) : labels.row_pitch;
    const int64_t rest = in.width - x;
    whole_rows_ = static_cast<int>(is_folded ? (rest + tile_width - group) / tile_width
                                             : (rest >= group ? in.height : 0));
    rows_ = static_cast<int>(is_folded ? (rest + tile_width - 1) / tile_width : (rest > 0 ? in.height : 0));
    last_present_ = in.width % group;
    is_vector_ = step_ == 1 && problem.in.alignment >= group * bytes_ &&
                 (!problem.has_labels || problem.labels.alignment == vector_bytes);
    has_labels_ = problem.has_labels;
  }

  /// Each sample is in the low bits of a word; but a vector of narrow ones is left packed. Returns whether it
  /// is.
  template <int count>
  __device__ bool load(int64_t top, Words (&samples)[count], Words (&labels)[count]) const {
    const bool is_whole = is_vector_ && top + count <= whole_rows_;
    if (is_whole) {
#pragma unroll
      for (int row = 0; row < count; ++row) {
        const std::byte* from = samples_ + (top + row) * sample_pitch_;
        uint4 bits{};
        if (bytes_ == 4) bits = __ldg(reinterpret_cast<const uint4*>(from));
        if (bytes_ == 2) *reinterpret_cast<uint2*>(&bits) = __ldg(reinterpret_cast<const uint2*>(from));
        if (bytes_ == 1) bits.x = __ldg(reinterpret_cast<const unsigned*>(from));
        const uint4 keys = has_labels_
                               ? __ldg(reinterpret_cast<const uint4*>(labels_ + (top + row) * label_pitch_))
                               : uint4{1, 1, 1, 1};
        samples[row] = __builtin_bit_cast(Words, bits), labels[row] = __builtin_bit_cast(Words, keys);
      }
      return bytes_ < 4;
    }
#pragma unroll
    for (int row = 0; row < count; ++row) {
      const int64_t y = top + row;
      const int present = y < whole_rows_ ? group : (y < rows_ ? last_present_ : 0);
#pragma unroll
      for (int i = 0; i < group; ++i) {
        samples[row].word(i) = labels[row].word(i) = 0;
        if (i >= present) continue;
        const std::byte* from = samples_ + y * sample_pitch_ + i * step_ * bytes_;
        samples[row].word(i) = bytes_ == 4
                                   ? __ldg(reinterpret_cast<const unsigned*>(from))
                                   : (bytes_ == 2 ? __ldg(reinterpret_cast<const std::uint16_t*>(from))
                                                  : __ldg(reinterpret_cast<const uint8_t*>(from)));
        labels[row].word(i) =
            has_labels_ ? __ldg(reinterpret_cast<const unsigned*>(labels_ + y * label_pitch_) + i) : 1;
      }
    }
    return false;
  }

  template <int count>
  __device__ void prefetch_rows(int64_t top) const {
    if (top + count > whole_rows_) return;
#pragma unroll
    for (int row = 0; row < count; ++row) {
      prefetch(samples_ + (top + row) * sample_pitch_);
      if (has_labels_) prefetch(labels_ + (top + row) * label_pitch_);
    }
  }

 private:
  const std::byte *samples_, *labels_;
  int64_t sample_pitch_, label_pitch_;
  int bytes_, step_, whole_rows_, rows_, last_present_;
  bool is_vector_, has_labels_;
};

template <class Level>
__device__ void to_levels(Type type, Words words, bool is_packed, Level (&levels)[group]) {
  if (is_packed) {
    const Words packed = words;
#pragma unroll
    for (int i = 0; i < group; ++i)
      words.word(i) = type == Type::u8 ? packed[0] >> 8 * i & 0xff : packed[i / 2] >> 16 * (i % 2) & 0xffff;
  }
#pragma unroll
  for (int i = 0; i < group; ++i) levels[i] = from_bits<Level>(words[i]);
  using Narrow = std::conditional_t<is_float<Level>, Half, std::int16_t>;
#pragma unroll
  for (int i = 0; i < group && (type == Type::f16 || type == Type::s16); ++i)
    levels[i] = from_bits<Narrow>(words[i]);
}

template <class Level, bool variance>
__device__ void add_group(const Measuring& measuring, LimbTable<variance>& table,
                          HeldSums<Level, variance>& held, Level (&samples)[group], Words labels) {
  const unsigned first = labels[0];
  const bool is_one_label = labels[1] == first && labels[2] == first && labels[3] == first;
  if (is_one_label && (first == 0 || (first == held.label && held.try_to_add(samples)))) return;
#pragma unroll 1
  for (int i = 0; i < group; ++i) {
    const unsigned label = measuring.checked(labels[0]);
    if (label != 0 && (label != held.label || !held.try_to_add({samples[0]}))) {
      table.insert(held);
      held = HeldSums<Level, variance>::of(label, samples[0]);
      if (i == 0 && is_one_label && held.try_to_add({samples[1], samples[2], samples[3]})) return;
    }
#pragma unroll
    for (int j = 1; j < group; ++j) samples[j - 1] = samples[j], labels.word(j - 1) = labels[j];
  }
}

__host__ __device__ Extent extent_of(const ImageRecord& image, bool is_folded) {
  return is_folded ? Extent{tile_width, ceil_div<int64_t>(image.width, tile_width)}
                   : Extent{image.width, image.height};
}

template <class Level, bool variance>
__global__ void __launch_bounds__(usual_threads, variance ? 2 : 3)
    add_strips(const __grid_constant__ Measuring measuring, Tiling tiling, bool is_folded) {
  const MeasureProblem& problem = measuring.problem;
  follow_earlier_kernels();
  const ChannelOfImage own(problem.in, tiling);
  const Extent extent = extent_of(own.record, is_folded);
  LimbTable<variance> table(measuring, own);
  HeldSums<Level, variance> held;
  tiling.for_each(extent.columns, static_cast<int>(extent.rows), [&](Tile tile) {
    const Strip strip(problem, own, is_folded, tile.x + lane_rank() * group);
    const int rows = tiling.height() / warps;
#pragma unroll 1
    for (int y = 0; y < rows; y += rows_in_flight) {
      if (y % rows_per_step == 0) table.empty_if_due(rows_per_step * group + 1);
      Words samples[rows_in_flight];
      Words labels[rows_in_flight];
      const int64_t top = tile.y + warp_rank() * rows + y;
      const bool is_packed = strip.load(top, samples, labels);
      if (y + rows_in_flight < rows) strip.prefetch_rows<rows_in_flight>(top + rows_in_flight);
#pragma unroll
      for (int row = 0; row < rows_in_flight; ++row) {
        Level levels[group];
        to_levels(problem.in.type, samples[row], is_packed, levels);
        add_group(measuring, table, held, levels, labels[row]);
        __syncwarp();  // Lanes that part would otherwise stay apart.
      }
    }
  });
  table.insert(held);
  table.empty();
}

void run(const MeasureProblem& given, Context& context) {
  // Walking down keeps a label longest; but without labels, or in a narrow image, long rows serve better.
  MeasureProblem problem = given;
  if (!problem.has_labels) join_rows(problem.in);
  if (problem.has_labels && problem.in.widest < tile_width / 2) join_rows(problem.in, problem.labels);
  const bool is_folded = problem.in.tallest == 1;
  const Measuring measuring(problem, Limbs::bytes(problem), context);
  with_flag(problem.variance, [&](auto variance) {
    const auto kernel =
        is_floating(problem.in.type) ? add_strips<float, variance.value> : add_strips<int, variance.value>;
    const Extent largest = extent_of({.width = problem.in.widest, .height = problem.in.tallest}, is_folded);
    const int planes = problem.in.images * problem.in.channels;
    const int64_t strips = planes * ceil_div<int64_t>(largest.columns, tile_width);
    // As few waves of blocks as tiles of this height allow, and the last nearly full.
    const int64_t resident = resident_blocks(context, kernel, usual_threads);
    const int64_t waves =
        ceil_div(strips * ceil_div<int64_t>(largest.rows, problem.has_labels ? 192 : 1024), resident);
    constexpr int step = warps * rows_in_flight;
    const auto height =
        static_cast<int>(ceil_div<int64_t>(ceil_div(largest.rows, waves * resident / strips), step) * step);
    const Tiling tiling(problem.in, planes, tile_width, height,
                        [&](const ImageRecord& image) { return extent_of(image, is_folded); });
    launch_chained(context, {tiling.blocks(), usual_threads}, kernel, measuring, tiling, is_folded);
  });
  measuring.finish<Limbs>(context);
}

const Registration registered(Variant<MeasureProblem>{
    .info = {.name = "exact-blocks",
             .idea = "Doubles that are checked never to round, then a block's table of integers, and last "
                     "the label's own.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::exact_blocks_measure
