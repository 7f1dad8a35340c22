// Each thread walks down its band of a tile, patch by patch. Neighbouring threads share a patch of labels,
// and each take one channel, so the image is read once.
//
//     thread    0   1   2       3   4   5
//     patch   | 7 7 7 7     | 7 7 0 9     | ...
//     channel   r   g   b       r   g   b
#include "variants/measure/limb_table.cuh"

namespace pixelproof {
namespace patches_measure {
namespace {

constexpr int table_words(bool variance) { return variance ? 11 << 10 : 8 << 10; }

/// Calls `visit(T{})` with the type, among those that these sums take.
template <class Held, class Visit>
__device__ void on_type_for(Type type, Visit visit) {
  if constexpr (!Held::may_round) {
    type == Type::u8 ? visit(uint8_t{})
                     : (type == Type::u16 ? visit(std::uint16_t{}) : visit(std::int16_t{}));
  } else if constexpr (is_float<typename Held::Level>) {
    type == Type::f16 ? visit(Half{}) : visit(0.0F);
  } else {
    visit(0);
  }
}

/// One channel's samples under a patch.
struct SamplePatch {
  template <class T>
  [[nodiscard]] __device__ auto at(int x, int y) const {
    return load_once(reinterpret_cast<const T*>(corner + y * pitch) + x * channels);
  }

  /// Where the channels are a constant, so are the offsets along a row. Beyond the image, where no label is,
  /// the last column and row are loaded again.
  template <class T, class Level>
  __device__ void load(int columns, int rows, Level (&levels)[patch_pixels]) const {
    const auto load_with = [&](int known_channels, int last_x, int last_y) {
      const SamplePatch known{corner, pitch, known_channels};
#pragma unroll
      for (int i = 0; i < patch_pixels; ++i)
        levels[i] = known.at<T>(lesser(i % patch_side, last_x), lesser(i / patch_side, last_y));
    };
    constexpr int last = patch_side - 1;
    if (columns < patch_side || rows < patch_side || channels == 2)
      return load_with(channels, columns - 1, rows - 1);
    if (channels == 1) return load_with(1, last, last);
    channels == 3 ? load_with(3, last, last) : load_with(4, last, last);
  }

  const std::byte* corner;
  int64_t pitch;
  int channels;
};

/// Adds each label of a patch to `held`, which goes to the table whenever that cannot be. Samples whose sum
/// would round are loaded again, one by one.
template <class Held, class Table>
__device__ void add_patch(const Measuring& measuring, const Table& table, int sharer, const Patch& patch,
                          const typename Held::Level (&levels)[patch_pixels], const SamplePatch& samples,
                          Held& held) {
  unsigned singles = 0;
  for (unsigned label = patch.next_after(0); measuring.checked(label) != 0;) {
    Held part;
    if (singles == 0 && !part.take(levels, [&](int i) { return patch.labels[i] == label; })) {
#pragma unroll
      for (int i = 0; i < patch_pixels; ++i) singles |= patch.labels[i] == label ? 1U << i : 0;
    }
    if (singles != 0) {
      on_type_for<Held>(measuring.problem.in.type, [&]<class T>(T) {
        const int index = __ffs(static_cast<int>(singles)) - 1;
        part = sums_of_one<Held>(samples.at<T>(index % patch_side, index / patch_side));
      });
      singles &= singles - 1;
    }
    part.label = label;
    if (label != held.label || !held.try_to_add(part)) table.insert(std::exchange(held, part), sharer);
    if (singles == 0) label = patch.next_after(label);
  }
}

template <class Held, bool variance>
__global__ void PIXELPROOF_BOUNDS(usual_threads, Held::may_round&& variance ? 2 : 3)
    add_patches(const __grid_constant__ Measuring measuring, const __grid_constant__ PatchPlan plan) {
  if (!measuring.start_chained_pass()) return;
  const MeasureProblem& problem = measuring.problem;
  const PatchTiling& tiling = plan.tiling;
  const int planes = plan.channels == 1 ? problem.in.channels : 1;
  const int image = over_channels(tiling.plane(), planes);
  const int first_channel = tiling.plane() - image * planes;
  const int sharer = tiling.sharer();
  const ImageRecord in = problem.in.image(image);
  const int bytes = size_of(problem.in.type);
  const int step = bytes * problem.in.plane_channels();
  const int64_t channel_pitch = problem.in.layout == Layout::planar ? in.plane_pitch : bytes;
  tiling.for_each(in.width, in.height, [&](Tile tile) {
    const LimbTable<table_words(variance)> table(measuring, plan, image, first_channel);
    const Band band = tiling.band(in.width, in.height, tile);
    const int64_t x = tile.x + band.x;
    const int64_t y = tile.y + band.top;
    BandLabels labels(problem, image, x, y);
    SamplePatch samples{in.data + (first_channel + sharer) * channel_pitch + y * in.row_pitch + x * step,
                        in.row_pitch, problem.in.plane_channels()};
    Held held;
    band.for_each_patch([&](int rows_left) {
      const Patch patch = labels.next(band.columns, rows_left);
      typename Held::Level levels[patch_pixels];
      on_type_for<Held>(problem.in.type,
                        [&]<class T>(T) { samples.load<T>(band.columns, rows_left, levels); });
      add_patch(measuring, table, sharer, patch, levels, samples, held);
      samples.corner += patch_side * samples.pitch;
    });
    gather_in_warp(held, plan.channels);
    table.insert(held, sharer);
    table.finish();
  });
  wait_for_earlier_kernels();
}

template <bool variance>
auto kernel_for(Type type) {
  if (is_floating(type)) return add_patches<DoubleSums<float, variance>, variance>;
  return type == Type::s32 ? add_patches<DoubleSums<int, variance>, variance>
                           : add_patches<IntegerSums<variance>, variance>;
}

}  // namespace
}  // namespace patches_measure

void add_by_patches(const Measuring& measuring, Context& context) {
  using namespace patches_measure;
  const MeasureProblem& problem = measuring.problem;
  const auto kernel =
      problem.variance ? kernel_for<true>(problem.in.type) : kernel_for<false>(problem.in.type);
  const auto plan = PatchPlan::of(problem, 1, table_words(problem.variance),
                                  resident_blocks(context, kernel, usual_threads));
  launch_chained(context, {plan.tiling.blocks(), usual_threads}, kernel, measuring, plan);
}

}  // namespace pixelproof
