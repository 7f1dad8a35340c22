// The rank of each label among those that are present, which is its row.
//
// Labels up to about an image's pixels, as nearly all are, each have a bit. If any is larger, all are listed
// in order instead, and a rank is found by a search. So no memory grows with a label's value.
#pragma once

#include "variants/common/chunks.cuh"
#include "variants/common/tiling.cuh"

namespace pixelproof {

/// Where each image's items start in an array that several images share.
struct Shares {
  int64_t per_image;    ///< For a tensor, exactly; for a ragged batch, what rounding up can add.
  int pixels_per_item;  ///< For a ragged batch; 0 for a tensor.

  [[nodiscard]] __host__ __device__ int64_t start(int64_t pixels_before, int image) const {
    return image * per_image + (pixels_per_item != 0 ? pixels_before / pixels_per_item : 0);
  }
  [[nodiscard]] __device__ int64_t start(const Plane& plane) const {
    return start(plane.samples_before, plane.image);
  }
  [[nodiscard]] __host__ __device__ int64_t total(const Batch& batch) const {
    return start(batch.pixels, batch.images);
  }
};

/// Bits that can be counted.
struct Marks {
  /// The marks before a bit.
  [[nodiscard]] __device__ int64_t before(int64_t word, unsigned bit) const {
    const uint2 own = words[word];
    return starts[word / chunk_items] + own.y + __popc(own.x & ((1U << bit) - 1));
  }

  /// The whole grid counts within chunks. `counts_to_starts` then completes it.
  __device__ void count(int64_t length) const {
    for_each_chunk(length, [&](int64_t chunk, int64_t word) {
      const int own = word < length ? __popc(words[word].x) : 0;
      const BlockSum<int> sum = block_sum(own);
      if (word < length && sum.total != 0) words[word].y = sum.before;
      if (thread_rank() == 0) starts[chunk] = sum.total;
    });
  }

  uint2* words;     ///< 32 marks, and how many come before them in their chunk.
  int64_t* starts;  ///< The marks before each chunk.
};

/// An input of labels. Those of a volume's slices count as one image's.
struct LabelImages {
  [[nodiscard]] __device__ unsigned checked(unsigned label) const {
    if (label <= largest) return label;
    raise_flag(flag, flag_bad_label);
    return 0;
  }
  [[nodiscard]] __host__ __device__ int owners() const { return is_volume ? 1 : batch.images; }
  [[nodiscard]] __device__ int owner_of(int image) const { return is_volume ? 0 : image; }

  Batch batch;
  unsigned largest;  ///< A larger label sets the flag, and counts as background.
  std::uint32_t* flag;
  bool is_volume = false;
};

/// Sums for labels, which start as zeros.
struct SlotMemory {
  /// By the whole grid.
  __device__ void clear(int64_t slots) const {
    const int64_t threads = int64_t{gridDim.x} * blockDim.x;
    for (int64_t word = blockIdx.x * blockDim.x + thread_rank(); word < slots * words_each; word += threads)
      words[word] = 0;
  }

  int64_t* words;
  int words_each;
};

class LabelRanks {
 public:
  LabelRanks() = default;
  /// Only takes memory.
  LabelRanks(const LabelImages& labels, Context& context);

  /// Queues a kernel that, unless `is_wanted` then holds 0, gives the ranks and clears a slot for each, up to
  /// `most_slots`.
  void find_if(const unsigned* is_wanted, const LabelImages& labels, SlotMemory slots, int64_t most_slots,
               Context& context) const;
  /// That kernel's first step. Returns the largest label that has no bit, or 0; then there are no ranks yet.
  __device__ unsigned mark_and_count(const LabelImages& labels) const;

  [[nodiscard]] __device__ int64_t total() const { return state_->total; }

  __device__ void mark(const Plane& labels, unsigned label) const {
    const int64_t pixels = shares_.pixels_per_item != 0 ? int64_t{labels.width} * labels.height : 0;
    if (label / 32 < shares_.per_image + pixels / 32) {
      atomicOr(&marks_.words[first_word(labels) + label / 32].x, 1U << label % 32);
    } else if (*static_cast<volatile unsigned*>(&state_->beyond) < label) {
      atomicMax(&state_->beyond, label);
    }
  }

  /// Among the whole batch's, for a label that is present.
  [[nodiscard]] __device__ int64_t rank(const Plane& labels, unsigned label) const {
    if (state_->beyond == 0) return marks_.before(first_word(labels) + label / 32, label % 32);
    const int owner = is_volume_ ? 0 : labels.image;
    int64_t low = first_ranks_[owner];
    for (int64_t high = first_ranks_[owner + 1]; high - low > 1;) {
      const int64_t middle = (low + high) / 2;
      (state_->sorted[middle].x <= label ? low : high) = middle;
    }
    return low;
  }

  struct State {
    int64_t total;
    const uint2* sorted;
    unsigned beyond;  ///< The largest label that has no bit, or 0.
  };

 private:
  [[nodiscard]] __device__ int64_t first_word(const Plane& labels) const {
    return is_volume_ ? 0 : shares_.start(labels);
  }

  [[nodiscard]] bool has_bit_for(unsigned label) const { return label / 32 < shares_.per_image; }

  Shares shares_{};
  int64_t words_ = 0;
  bool is_volume_ = false;
  Marks marks_{};
  State* state_ = nullptr;
  int64_t* first_ranks_ = nullptr;  ///< Of each image, in the sorted list.
};

}  // namespace pixelproof
