// What the kernels that walk down patches of labels share: their tiles, and a block's table of sums.
#pragma once

#include "variants/label_stats/patches.cuh"
#include "variants/measure/held_sums.cuh"

namespace pixelproof {

struct PatchPlan {
  /// Each of a patch's threads takes `channels_each`. The kernel has `resident` blocks, with tables of
  /// `table_words`.
  static PatchPlan of(const MeasureProblem& problem, int channels_each, int table_words, int64_t resident) {
    // The caller's table is the best guess at an image's labels. A few hundred may be classes, which every
    // tile meets: if those would crowd a block's table, a patch has one thread. More are small regions, and
    // call for small tiles.
    constexpr int most_classes = 256;
    const Batch& in = problem.in;
    const LimbLayout layout(problem);
    const int entries = table_words / SharedSums::words_for(layout.limbs());
    const int64_t labels =
        lesser<int64_t>(problem.table.capacity / in.channels / in.images, problem.largest_label) + 1;
    const bool are_classes = labels <= most_classes;
    const int channels = are_classes && labels * in.channels > entries ? channels_each : in.channels;
    const int64_t pixels_each = in.pixels / in.images / labels + 1;
    const int64_t pixels = are_classes ? SharedSums::most_additions : pixels_each * entries / channels / 2;
    const auto tiling = PatchTiling::of(in, in.images * (in.channels / channels), channels / channels_each,
                                        resident, lesser<int64_t>(pixels, SharedSums::most_additions));
    const int64_t met = lesser(labels, most_classes + tiling.width() * tiling.height() / pixels_each);
    return {tiling, layout, channels, static_cast<int>(lesser<int64_t>(2 * met + 32, entries / channels))};
  }

  PatchTiling tiling;
  LimbLayout layout;
  int channels;  ///< Of each block: all, or one.
  int buckets;   ///< Of a block's table. Each has an entry for each of those channels.
};

/// The labels under a thread's band, a patch at a time. Without any, each pixel's is 1.
class BandLabels {
 public:
  __device__ BandLabels(const MeasureProblem& problem, int image, int64_t x, int64_t y) : problem_(problem) {
    if (!problem.has_labels) return;
    const ImageRecord labels = problem.labels.image(image);
    pitch_ = labels.row_pitch;
    corner_ = labels.data + y * pitch_ + x * sizeof(unsigned);
  }

  __device__ Patch next(int columns, int rows) {
    if (problem_.has_labels)
      return Patch::load(std::exchange(corner_, corner_ + patch_side * pitch_), pitch_, columns, rows,
                         problem_.labels.alignment == vector_bytes);
    Patch ones;
#pragma unroll
    for (int i = 0; i < patch_pixels; ++i)
      ones.labels[i] = i % patch_side < columns && i / patch_side < rows ? 1 : 0;
    return ones;
  }

 private:
  const MeasureProblem& problem_;
  const std::byte* corner_ = nullptr;
  int64_t pitch_ = 0;
};

/// A hash table in shared memory, for one tile. A label that finds no place goes straight to global memory.
template <int words>
class LimbTable {
 public:
  /// The whole block constructs it, and later calls `finish`.
  __device__ LimbTable(const Measuring& measuring, const PatchPlan& plan, int image, int first_channel)
      : measuring_(measuring), plan_(plan), image_(image), first_channel_(first_channel) {
    __syncthreads();  // The last tile's table may still be in use.
    for (int i = thread_rank(); i * 4 < entries() * entry_words(); i += usual_threads) memory()[i] = {};
    __syncthreads();
  }

  /// `channel` counts from the block's first.
  template <class Held>
  __device__ void insert(const Held& held, int channel) const {
    if (held.count == 0) return;
    auto bucket = static_cast<int>(__umulhi(held.label * 0x9e3779b1U, plan_.buckets));
#pragma unroll 1
    for (int probe = 0; probe < most_probes; ++probe, bucket = bucket + 1 < plan_.buckets ? bucket + 1 : 0) {
      const SharedSums sums = entry(bucket * plan_.channels + channel);
      const unsigned owner = atomicCAS(&sums.label(), 0U, held.label);
      if (owner == 0 || owner == held.label) return sums.add(held, plan_.layout);
    }
    if (Accumulator* own = measuring_.open(image_, held.label, first_channel_ + channel, held.extremes()))
      held.template for_each_piece<32>(
          plan_.layout, [&](unsigned limb, int64_t piece) { own->sums<Limbs>().add(limb, piece); });
  }

  __device__ void finish() const {
    __syncthreads();
#pragma unroll 1
    for (int index = thread_rank(); index < entries(); index += usual_threads) {
      const SharedSums sums = entry(index);
      if (sums.label() == 0) continue;
      const int channel = first_channel_ + index - over_channels(index, plan_.channels) * plan_.channels;
      Accumulator* own = measuring_.open(image_, sums.label(), channel, sums.extremes());
#pragma unroll 1
      for (int limb = 0; limb < plan_.layout.limbs() && own != nullptr; ++limb) {
        if (const int64_t piece = sums.limb(limb, plan_.layout); piece != 0)
          own->sums<Limbs>().add(limb, piece);
      }
    }
  }

 private:
  static constexpr int most_probes = 6;

  __device__ static uint4* memory() {
    __shared__ uint4 vectors[words / 4];
    return vectors;
  }
  [[nodiscard]] __device__ int entries() const { return plan_.buckets * plan_.channels; }
  [[nodiscard]] __device__ int entry_words() const { return SharedSums::words_for(plan_.layout.limbs()); }
  [[nodiscard]] __device__ SharedSums entry(int index) const {
    return SharedSums(reinterpret_cast<unsigned*>(memory()) + index * entry_words());
  }

  const Measuring& measuring_;
  const PatchPlan& plan_;
  int image_, first_channel_;
};

}  // namespace pixelproof
