// Where each label's sums are kept, in the order of the table's rows.
//
// Labels are usually small numbers, so each image gets a slot for every label up to some stride, and one pass
// adds them up. The stride is the largest label, or else a guess from a sample of the pixels. If a label lies
// beyond the guess, all are ranked and a second pass starts afresh. Otherwise those two kernels end at once.
#pragma once

#include "runtime/chained_launch.cuh"
#include "variants/label_stats/ranks.cuh"

namespace pixelproof {

class LabelSlots {
 public:
  struct State {
    unsigned stride;  ///< 0 if the sample already shows that no stride fits.
    unsigned is_ranked;
  };

  LabelSlots() = default;
  /// For a table with room for so many labels.
  LabelSlots(const LabelImages& labels, int64_t capacity, Context& context);

  /// How many slots each pass may use.
  [[nodiscard]] int64_t most_direct() const { return most_direct_; }
  [[nodiscard]] int64_t most_ranked() const { return is_guessed_ ? most_ranked_ : 0; }

  /// Clears each pass's memory, and then calls `add(slots)` to queue the pass.
  template <class Add>
  void add_up(const LabelImages& labels, SlotMemory direct, SlotMemory ranked, Context& context,
              Add add) const {
    start(labels, direct, context);
    add(*this);
    if (!is_guessed_) return;
    LabelSlots second = *this;
    second.is_second_ = true;
    second.ranks_.find_if(&state_->is_ranked, labels, ranked, most_ranked_, context);
    add(second);
  }

  [[nodiscard]] __host__ __device__ bool is_used() const { return state_ != nullptr; }
  [[nodiscard]] __host__ __device__ bool is_second_pass() const { return is_second_; }

  /// Whether this pass has nothing to do.
  [[nodiscard]] __device__ bool is_idle() const { return is_second_ && state_->is_ranked == 0; }

  /// Opens a chained pass, and says whether it has work. A first pass follows only the clearing, so it reads
  /// its images at once: `find` waits, and so must the kernel before it ends.
  [[nodiscard]] __device__ bool start_chained_pass() const {
    if (is_second_ || !is_used()) wait_for_earlier_kernels();
    let_next_kernel_start();
    return !is_idle();
  }

  /// In a pass that is not idle: the slot of a checked label, or -1 if it has none.
  [[nodiscard]] __device__ int64_t find(const LabelImages& labels, int image, unsigned label) const {
    if (is_second_) {
      const int64_t rank = ranks_.rank(labels.batch.plane(image), label);
      return rank < most_ranked_ ? rank : -1;
    }
    wait_for_earlier_kernels();
    if (label <= stride()) return int64_t{labels.owner_of(image)} * stride() + label - 1;
    if (*static_cast<volatile unsigned*>(&state_->is_ranked) == 0) atomicOr(&state_->is_ranked, 1U);
    return -1;
  }

  // The rest are for after the passes.

  [[nodiscard]] __device__ bool is_ranked() const { return is_guessed_ && state_->is_ranked != 0; }
  [[nodiscard]] __device__ unsigned stride() const { return is_guessed_ ? state_->stride : stride_; }
  /// Ranked labels all count, even those with no slot.
  [[nodiscard]] __device__ int64_t ranked_labels() const { return ranks_.total(); }
  /// Unless they are ranked, some may be empty.
  [[nodiscard]] __device__ int64_t in_use() const {
    return is_ranked() ? lesser(ranks_.total(), most_ranked_) : int64_t{owners_} * stride();
  }
  /// Zeros for `pack_rows`.
  [[nodiscard]] __device__ int64_t* block_counts() const { return block_counts_; }

  /// The first kernel's work.
  __device__ void choose_and_clear(const LabelImages& labels, SlotMemory direct) const;

 private:
  void start(const LabelImages& labels, SlotMemory direct, Context& context) const;
  [[nodiscard]] __device__ unsigned guess_stride(const LabelImages& labels) const;

  int owners_ = 0;
  unsigned stride_ = 0;  ///< If it is guessed, the most that it may be.
  unsigned spare_ = 0;   ///< What a guess adds, for labels that the sample missed.
  bool is_guessed_ = false, is_second_ = false;
  int64_t most_direct_ = 0, most_ranked_ = 0;
  int packing_blocks_ = 0;
  int64_t* block_counts_ = nullptr;
  State* state_ = nullptr;
  LabelRanks ranks_;
};

}  // namespace pixelproof
