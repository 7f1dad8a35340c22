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
template <bool has_labels>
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
  }

  /// Each sample comes in the low bits of a word. The next call's rows are `ahead` further down.
  template <int count>
  __device__ void load(int64_t top, int ahead, Words (&samples)[count], Words (&labels)[count]) const {
    if (is_vector_ && top + count <= whole_rows_) {
      if (top + ahead + count > whole_rows_) ahead = 0;
#pragma unroll
      for (Words& row : labels) row = __builtin_bit_cast(Words, uint4{1, 1, 1, 1});
      if (has_labels) load_vectors<unsigned>(labels_ + top * label_pitch_, label_pitch_, ahead, labels);
      const std::byte* from = samples_ + top * sample_pitch_;
      if (bytes_ == 4) return load_vectors<unsigned>(from, sample_pitch_, ahead, samples);
      if (bytes_ == 2) return load_vectors<std::uint16_t>(from, sample_pitch_, ahead, samples);
      return load_vectors<uint8_t>(from, sample_pitch_, ahead, samples);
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
            has_labels ? __ldg(reinterpret_cast<const unsigned*>(labels_ + y * label_pitch_) + i) : 1;
      }
    }
  }

 private:
  template <class Bits, int count>
  __device__ static void load_vectors(const std::byte* from, int64_t pitch, int ahead, Words (&rows)[count]) {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(from));
#endif
    Group<Bits, group> loaded[count];
#pragma unroll
    for (int row = 0; row < count; ++row, from += pitch)
      loaded[row] = Group<Bits, group>::load_aligned(reinterpret_cast<const Bits*>(from));
    if (!has_labels) ahead = 0;  // The loads alone then keep the cache busy.
    from += (ahead - count) * pitch;
#pragma unroll
    for (int row = 0; row < count && ahead != 0; ++row, from += pitch) prefetch(from);
#pragma unroll
    for (int i = 0; i < count * group; ++i) rows[i / group].word(i % group) = loaded[i / group][i % group];
  }

  const std::byte *samples_, *labels_;
  int64_t sample_pitch_, label_pitch_;
  int bytes_, step_, whole_rows_, rows_, last_present_;
  bool is_vector_;
};

constexpr int step_samples = rows_in_flight * group;

template <class Level>
__device__ void to_levels(Type type, const Words (&rows)[rows_in_flight], Level (&levels)[step_samples]) {
  const auto each = [&]<class T>(T) {
#pragma unroll
    for (int i = 0; i < step_samples; ++i) levels[i] = from_bits<T>(rows[i / group][i % group]);
  };
  using Narrow = std::conditional_t<is_float<Level>, Half, std::int16_t>;
  type == Type::f16 || type == Type::s16 ? each(Narrow{}) : each(Level{});
}

__device__ bool all_are(unsigned label, const Words (&rows)[rows_in_flight]) {
  unsigned differences = 0;
#pragma unroll
  for (int i = 0; i < step_samples; ++i) differences |= rows[i / group][i % group] ^ label;
  return differences == 0;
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

template <class Level, bool variance, bool has_labels>
__global__ void PIXELPROOF_BOUNDS(usual_threads, variance ? 2 : 3)
    add_strips(const __grid_constant__ Measuring measuring, Tiling tiling, bool is_folded) {
  const MeasureProblem& problem = measuring.problem;
  follow_earlier_kernels();
  const ChannelOfImage own(problem.in, tiling);
  const Extent extent = extent_of(own.record, is_folded);
  LimbTable<variance> table(measuring, own);
  HeldSums<Level, variance> held;
  tiling.for_each(extent.columns, static_cast<int>(extent.rows), [&](Tile tile) {
    const Strip<has_labels> strip(problem, own, is_folded, tile.x + lane_rank() * group);
    const int rows = tiling.height() / warps;
    // A warp that keeps to its own rows keeps a label longest. Without labels, warps take turns, since DRAM
    // serves one long run faster than several short ones.
    const int ahead = has_labels ? rows_in_flight : warps * rows_in_flight;
    int64_t top = tile.y + warp_rank() * (has_labels ? rows : rows_in_flight);
#pragma unroll 1
    for (int y = 0; y < rows; y += rows_in_flight, top += ahead) {
      if (y % rows_per_step == 0) table.empty_if_due(rows_per_step * group + 1);
      Words samples[rows_in_flight];
      Words labels[rows_in_flight];
      strip.load(top, ahead, samples, labels);
      Level levels[step_samples];
      to_levels(problem.in.type, samples, levels);
      const bool is_added =
          __all_sync(all_lanes, held.label != 0 && all_are(held.label, labels)) && held.try_to_add(levels);
      if (__all_sync(all_lanes, is_added)) continue;
#pragma unroll
      for (int row = 0; row < rows_in_flight; ++row) {
        const Level* first = levels + row * group;
        Level four[] = {first[0], first[1], first[2], first[3]};
        if (!is_added) add_group(measuring, table, held, four, labels[row]);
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
    const auto kernel_for = [&]<class Level>(Level) {
      return problem.has_labels ? add_strips<Level, variance.value, true>
                                : add_strips<Level, variance.value, false>;
    };
    const auto kernel = is_floating(problem.in.type) ? kernel_for(0.0F) : kernel_for(0);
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
