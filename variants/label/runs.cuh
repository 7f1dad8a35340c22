// Rows packed to bits, where a node is a run inside one word of 32 pixels. In a mask, that is a run of ones.
// In a map of classes, it is a run of equal pixels, which may follow another with no gap.
//
//     pixels    3 3 3 7 7 0 0 7 | 7 7 ...
//     set       1 1 1 1 1 . . 1 | 1 1 ...
//     starts    1 . . 1 . . . 1 | 1 . ...
#pragma once

#include "variants/label/numbering.cuh"

namespace pixelproof {

constexpr int word_bits = 32;

template <bool of_classes>
constexpr int runs_per_word = of_classes ? 32 : 16;

/// Which of a word's runs holds this bit.
__device__ inline int run_at(unsigned starts, int bit) { return __popc(starts << (word_bits - 1 - bit)) - 1; }

struct RunWord {
  __device__ static RunWord of_mask(unsigned set) { return {set, set & ~(set << 1)}; }

  [[nodiscard]] __device__ int count() const { return __popc(starts); }
  [[nodiscard]] __device__ unsigned ends() const { return set & ~((set & ~starts) >> 1); }

  unsigned set, starts;
};

template <class Visit>
__device__ void for_each_bit(unsigned bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(__ffs(static_cast<int>(bits)) - 1);
}

/// Which of a word's set pixels are like those of another row: one to the left, straight across, and one to
/// the right.
struct Alike {
  /// In a mask, from that row's words.
  __device__ static Alike of_mask(unsigned left, unsigned own, unsigned right) {
    return {__funnelshift_l(left, own, 1), own, __funnelshift_r(own, right, 1)};
  }

  [[nodiscard]] __device__ unsigned at(int dx) const {
    return dx == 0 ? straight : (dx < 0 ? behind : forward);
  }

  unsigned behind, straight, forward;
};

/// Bits of a word that touch the row above: straight up or up and to the left, and up and to the right.
struct Contacts {
  unsigned behind, forward;

  [[nodiscard]] __device__ unsigned any() const { return behind | forward; }
  [[nodiscard]] __device__ Contacts among(unsigned bits) const { return {behind & bits, forward & bits}; }

  /// Removes and returns the first contact of each of the word's runs. Taking away a run's start borrows from
  /// its first contact, or else from its end.
  __device__ Contacts take_firsts(RunWord word) {
    const unsigned firsts = any() & ~((any() | word.ends()) - word.starts);
    const Contacts taken{behind & firsts, forward & firsts & ~behind};
    *this = {behind & ~taken.behind, forward & ~taken.forward};
    return taken;
  }
};

/// Which of a word's set pixels are like their neighbours. A bit missing from `right` costs only a needless
/// link.
struct Likeness {
  template <class WordAt>
  __device__ static Likeness of_mask(WordAt word_at) {
    const Alike beside = Alike::of_mask(word_at(-1, 0), word_at(0, 0), word_at(1, 0));
    return {beside.straight, beside.behind, beside.forward,
            Alike::of_mask(word_at(-1, -1), word_at(0, -1), word_at(1, -1))};
  }

  [[nodiscard]] __device__ bool joins_left() const { return (set & left & 1) != 0; }

  /// Enough of the contacts with the row above to connect everything that touches.
  [[nodiscard]] __device__ Contacts contacts(bool diagonal) const {
    const unsigned only_diagonal = diagonal ? set & ~above.straight : 0;
    return {(set & above.straight & ~(left & above.behind)) | (only_diagonal & above.behind & ~left),
            only_diagonal & above.forward & ~right};
  }

  unsigned set, left, right;
  Alike above;
};

/// A run of a word, and one that it touches in the row above, in the word `dx` across.
struct Link {
  int run, dx, other_run;
};

/// Where runs start in a word, and in those around it that come earlier.
struct Neighbourhood {
  unsigned own, left, up, up_left, up_right;

  template <class StartsAt>
  __device__ explicit Neighbourhood(StartsAt starts_at)
      : own(starts_at(0, 0)),
        left(starts_at(-1, 0)),
        up(starts_at(0, -1)),
        up_left(starts_at(-1, -1)),
        up_right(starts_at(1, -1)) {}

  /// Removes the lowest of some contacts, and says what it links.
  __device__ Link take(Contacts& rest, const Likeness& like) const {
    const int bit = __ffs(static_cast<int>(rest.any())) - 1;
    const bool is_forward = (rest.behind >> bit & 1) == 0;
    const int other = is_forward ? bit + 1 : bit - static_cast<int>(~like.above.straight >> bit & 1);
    rest = is_forward ? Contacts{rest.behind, rest.forward & (rest.forward - 1)}
                      : Contacts{rest.behind & (rest.behind - 1), rest.forward};
    const int dx = other >> 5;
    return {run_at(own, bit), dx, run_at(dx < 0 ? up_left : (dx > 0 ? up_right : up), other & 31)};
  }
};

/// Roots are marked in groups of this many nodes.
constexpr int group_nodes = 16;

/// One image's scratch. Node `runs_per_word` w + k is run k of word w, so nodes are in raster order.
template <bool of_classes>
struct ImageRuns {
  static constexpr int groups_per_word = runs_per_word<of_classes> / group_nodes;

  [[nodiscard]] __device__ RunWord word(int index) const {
    return of_classes ? RunWord{bits[index], bits[words + index]} : RunWord::of_mask(bits[index]);
  }

  /// By run and then word, so that neighbouring threads read neighbouring addresses. A mask's rows of two
  /// words count as one long word, so that the runs that a short second word lacks take no room.
  [[nodiscard]] __device__ int place(int node) const {
    return (node & ((1 << run_bits) - 1)) * run_pitch + (node >> run_bits);
  }

  /// Only a word of noise has so many runs. It has as many pixels, so its own part of the output has room.
  [[nodiscard]] __device__ bool is_in_output(int node) const {
    return of_classes && (node & 31) >= kept_runs;
  }
  [[nodiscard]] __device__ Tile pixel_of(int node) const {
    const int y = (node >> 5) / across;
    return {node - y * across * word_bits, y};
  }

  /// The node's parent.
  __device__ int* operator()(int node) const {
    return is_in_output(node) ? out.row<int>(pixel_of(node).y) + pixel_of(node).x : parents + place(node);
  }

  Plane out;
  int across, words;
  unsigned* bits;  ///< Each word's set pixels; and then, for classes, each one's starts.
  /// For each group: which nodes are roots, in the low half; and later, in the high, the roots before it in
  /// its chunk.
  unsigned* roots;
  int* parents;
  int* areas;  ///< At the places of the tiles' roots, if small components are to be dropped.
  int run_bits, run_pitch, kept_runs;
};

__host__ __device__ inline int64_t words_in(int width, int height) {
  return ceil_div<int64_t>(width, word_bits) * height;
}

/// A batch's scratch.
struct Runs {
  Runs(const LabelProblem& problem, Context& context)
      : of_classes(problem.join == Join::equal),
        shares(shares_of(problem.in)),
        words_of_scratch(of_classes ? scratch_per_class_word(problem.in) : scratch_per_word(problem.in)),
        memory(context.scratch<unsigned>(shares.total(problem.in) * words_of_scratch)),
        areas(problem.min_area > 1 ? context.scratch<int>(shares.total(problem.in) * most_runs()) : nullptr) {
  }

  static int scratch_per_word(const Batch& batch) {
    if (batch.ragged != nullptr || batch.widest > 2 * word_bits) return 2 + runs_per_word<false>;
    return 2 + ceil_div(ceil_div(batch.widest, 2), ceil_div(batch.widest, word_bits));
  }

  /// Just under 4 bytes a pixel, if the words are half full.
  static int scratch_per_class_word(const Batch& batch) {
    return static_cast<int>(greater<int64_t>(batch.pixels / shares_of(batch).total(batch) - 1, 8));
  }

  static Shares shares_of(const Batch& batch) {
    return batch.ragged != nullptr ? Shares{batch.tallest + int64_t{1}, word_bits}
                                   : Shares{words_in(batch.widest, batch.tallest), 0};
  }

  [[nodiscard]] __host__ __device__ int most_runs() const {
    return of_classes ? runs_per_word<true> : runs_per_word<false>;
  }

  template <bool classes>
  [[nodiscard]] __device__ ImageRuns<classes> of(const Plane& out) const {
    constexpr int groups = ImageRuns<classes>::groups_per_word;
    const auto across = static_cast<int>(ceil_div<unsigned>(out.width, word_bits));
    const int words = across * out.height;
    const int64_t start = shares.start(out);
    unsigned* bits = memory + start * words_of_scratch;
    const bool is_paired = !classes && across == 2;
    return {out,
            across,
            words,
            bits,
            bits + groups * words,
            reinterpret_cast<int*>(bits + 2 * groups * words),
            areas + start * runs_per_word<classes>,
            classes || is_paired ? 5 : 4,
            is_paired ? out.height : words,
            words_of_scratch - 2 * groups};
  }

  bool of_classes;
  Shares shares;
  int words_of_scratch;  ///< For each word of bits.
  unsigned* memory;
  int* areas;
};

}  // namespace pixelproof
