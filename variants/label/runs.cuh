// Rows packed to bits, where a node is a run of ones inside one 32-bit word.
#pragma once

#include "variants/label/numbering.cuh"

namespace pixelproof {

constexpr int word_bits = 32;
constexpr int runs_per_word = 16;

__device__ inline unsigned run_starts(unsigned word) { return word & ~(word << 1); }
__device__ inline unsigned run_ends(unsigned word) { return word & ~(word >> 1); }
__device__ inline int run_count(unsigned word) { return __popc(run_starts(word)); }
/// Which of the word's runs holds this bit.
__device__ inline int run_at(unsigned word, int bit) {
  return __popc(run_starts(word) << (word_bits - 1 - bit)) - 1;
}

template <class Visit>
__device__ void for_each_bit(unsigned bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(__ffs(static_cast<int>(bits)) - 1);
}

/// Bits of a word that touch the row above: straight up or up and to the left, and up and to the right.
struct Contacts {
  unsigned behind, forward;

  [[nodiscard]] __device__ unsigned any() const { return behind | forward; }
  [[nodiscard]] __device__ Contacts among(unsigned bits) const { return {behind & bits, forward & bits}; }

  /// Removes and returns the first contact of each of the word's runs. Adding the contacts to the word starts
  /// a carry at each run's first, which clears that bit and no later contact's.
  __device__ Contacts take_firsts(unsigned word) {
    const unsigned firsts = any() & ~(word + any());
    const Contacts taken{behind & firsts, forward & firsts & ~behind};
    *this = {behind & ~taken.behind, forward & ~taken.forward};
    return taken;
  }
};

/// A run of a word, and one that it touches in the row above, in the word `dx` across.
struct Link {
  int run, dx, other_run;
};

/// A word, and those around it that come earlier or touch it from the right.
struct Neighbourhood {
  unsigned own, left, right, up, up_left, up_right;

  template <class WordAt>
  __device__ explicit Neighbourhood(WordAt word_at)
      : own(word_at(0, 0)),
        left(word_at(-1, 0)),
        right(word_at(1, 0)),
        up(word_at(0, -1)),
        up_left(word_at(-1, -1)),
        up_right(word_at(1, -1)) {}

  [[nodiscard]] __device__ bool joins_left() const { return (own & left >> 31) != 0; }

  /// Enough of the contacts with the row above to connect everything that touches.
  [[nodiscard]] __device__ Contacts contacts(bool diagonal) const {
    const unsigned own_before = __funnelshift_l(left, own, 1);
    const unsigned up_before = __funnelshift_l(up_left, up, 1);
    const unsigned only_diagonal = diagonal ? own & ~up : 0;
    return {(own & up & ~(own_before & up_before)) | (only_diagonal & up_before & ~own_before),
            only_diagonal & __funnelshift_r(up, up_right, 1) & ~__funnelshift_r(own, right, 1)};
  }

  /// Removes the lowest of some contacts, and says what it links.
  __device__ Link take(Contacts& rest) const {
    const int bit = __ffs(static_cast<int>(rest.any())) - 1;
    const bool is_forward = (rest.behind >> bit & 1) == 0;
    const int other = is_forward ? bit + 1 : bit - static_cast<int>(~up >> bit & 1);
    rest = is_forward ? Contacts{rest.behind, rest.forward & (rest.forward - 1)}
                      : Contacts{rest.behind & (rest.behind - 1), rest.forward};
    const int dx = other >> 5;
    return {run_at(own, bit), dx, run_at(dx < 0 ? up_left : (dx > 0 ? up_right : up), other & 31)};
  }
};

/// One image's scratch. Node `16 w + k` is run k of word w, so nodes are in raster order.
struct ImageRuns {
  int across, words;
  unsigned* bits;
  /// For each word: which runs are roots, in the low half; and later, in the high, the roots before it in its
  /// chunk.
  unsigned* roots;
  /// By run and then word, so that neighbouring threads read neighbouring addresses. Rows of two words count
  /// as one long word, so that the runs that a short second word lacks take no room.
  int* parents;
  int run_bits, run_pitch;

  __device__ int* operator()(int node) const {
    return parents + ((node & ((1 << run_bits) - 1)) * run_pitch + (node >> run_bits));
  }
};

__host__ __device__ inline int64_t words_in(int width, int height) {
  return ceil_div<int64_t>(width, word_bits) * height;
}

/// A batch's scratch.
struct Runs {
  Shares shares;
  int words_of_scratch;  ///< For each word of bits.
  unsigned* memory;

  static int scratch_per_word(const Batch& batch) {
    if (batch.ragged != nullptr || batch.widest > 2 * word_bits) return 2 + runs_per_word;
    return 2 + ceil_div(ceil_div(batch.widest, 2), ceil_div(batch.widest, word_bits));
  }

  static Shares shares_of(const Batch& batch) {
    return batch.ragged != nullptr ? Shares{batch.tallest + int64_t{1}, word_bits}
                                   : Shares{words_in(batch.widest, batch.tallest), 0};
  }

  [[nodiscard]] __device__ ImageRuns of(const Plane& plane) const {
    const auto across = static_cast<int>(ceil_div<unsigned>(plane.width, word_bits));
    const int words = across * plane.height;
    unsigned* bits = memory + shares.start(plane) * words_of_scratch;
    return {across,
            words,
            bits,
            bits + words,
            reinterpret_cast<int*>(bits + 2 * words),
            across == 2 ? 5 : 4,
            across == 2 ? plane.height : words};
  }
};

/// Unites the runs of each slice of a tall image with those that they touch in the slice before.
void unite_runs_across_slices(const LabelProblem& problem, const Runs& runs, Context& context);

}  // namespace pixelproof
