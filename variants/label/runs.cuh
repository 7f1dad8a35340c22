// Rows packed to bits, where a node is a run of ones inside one 32-bit word.
#pragma once

#include "variants/label/numbering.cuh"

namespace pixelproof {

constexpr int word_bits = 32;
constexpr int runs_per_word = 16;

__device__ inline unsigned run_starts(unsigned word) { return word & ~(word << 1); }
__device__ inline int run_count(unsigned word) { return __popc(run_starts(word)); }
/// Which of the word's runs holds this bit.
__device__ inline int run_at(unsigned word, int bit) { return __popc(run_starts(word) << (word_bits - 1 - bit)) - 1; }

template <class Visit>
__device__ void for_each_bit(unsigned bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(__ffs(static_cast<int>(bits)) - 1);
}

/// A word, and those around it that come earlier or touch it from the right.
struct Neighbourhood {
  unsigned own, left, right, up, up_left, up_right;

  template <class WordAt>
  __device__ explicit Neighbourhood(WordAt word_at)
      : own(word_at(0, 0)), left(word_at(-1, 0)), right(word_at(1, 0)), up(word_at(0, -1)), up_left(word_at(-1, -1)), up_right(word_at(1, -1)) {}

  [[nodiscard]] __device__ bool joins_left() const { return (own & left >> 31) != 0; }

  /// Calls `link(run, dx, other_run)` for enough of the contacts with the row above that start at `bits`, to connect
  /// everything that touches. The other run is in the word `dx` across.
  template <class Link>
  __device__ void for_each_link_up(bool diagonal, unsigned bits, Link link) const {
    const unsigned own_before = __funnelshift_l(left, own, 1);
    const unsigned up_before = __funnelshift_l(up_left, up, 1);
    const unsigned straight = own & up & ~(own_before & up_before);
    const unsigned only_diagonal = diagonal ? own & ~up : 0;
    const unsigned backward = only_diagonal & up_before & ~own_before;
    const unsigned forward = only_diagonal & __funnelshift_r(up, up_right, 1) & ~__funnelshift_r(own, right, 1);
    // One loop for both kinds that can share a bit, so that the lanes stay together.
    for (unsigned first = (straight | backward) & bits, second = forward & bits; (first | second) != 0;) {
      const bool is_forward = first == 0;
      const int bit = __ffs(static_cast<int>(is_forward ? second : first)) - 1;
      second &= is_forward ? second - 1 : second;
      first &= first - 1;
      const int other = bit + (is_forward ? 1 : -static_cast<int>(backward >> bit & 1));
      const int dx = other >> 5;
      link(run_at(own, bit), dx, run_at(dx < 0 ? up_left : (dx > 0 ? up_right : up), other & 31));
    }
  }
};

/// One image's scratch. Node `16 w + k` is run k of word w, so nodes are in raster order.
struct ImageRuns {
  int across, words;
  unsigned* bits;
  /// For each word: which runs are roots, in the low half; and later, in the high, the roots before it in its chunk.
  unsigned* roots;
  int* parents;  ///< By run and then word, so that neighbouring threads read neighbouring addresses.

  __device__ int* operator()(int node) const { return parents + (node & (runs_per_word - 1)) * words + static_cast<unsigned>(node) / runs_per_word; }
};

__host__ __device__ inline int64_t words_in(int width, int height) { return ceil_div<int64_t>(width, word_bits) * height; }

/// A batch's scratch.
struct Runs {
  static constexpr int words_of_scratch = runs_per_word + 2;

  Shares shares;
  unsigned* memory;

  static Shares shares_of(const Batch& batch) {
    return batch.ragged != nullptr ? Shares{batch.tallest + int64_t{1}, word_bits} : Shares{words_in(batch.widest, batch.tallest), 0};
  }

  [[nodiscard]] __device__ ImageRuns of(const Plane& plane) const {
    const auto words = static_cast<int>(words_in(plane.width, plane.height));
    unsigned* bits = memory + shares.start(plane) * words_of_scratch;
    return {static_cast<int>(ceil_div<int64_t>(plane.width, word_bits)), words, bits, bits + words, reinterpret_cast<int*>(bits + 2 * words)};
  }
};

}  // namespace pixelproof
