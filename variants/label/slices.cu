// A thread has one word of a slice, and makes only the links to the slice before that no other link implies.
#include "variants/label/equal_pixels.cuh"
#include "variants/label/run_steps.cuh"

namespace pixelproof::run_steps {
namespace {

__device__ __attribute__((noinline)) Alike alike_in_row(const LabelProblem& problem, int x, int y,
                                                        int other_y) {
  const int bytes = size_of(problem.in.type);
  const bool diagonal = Touching(problem).diagonal;
  Differences differences{};
#pragma unroll 1
  for (int piece = bytes - 1; piece >= 0; --piece)
    differences.add_piece<false>(problem.in.plane(0), bytes, int64_t{x} * bytes + piece * RowPiece::bytes, y,
                                 other_y, true, diagonal);
  return differences.alike(diagonal);
}

template <bool of_classes>
__global__ void unite_slices(const __grid_constant__ LabelProblem problem, Runs all) {
  follow_earlier_kernels();
  constexpr int nodes = runs_per_word<of_classes>;
  const auto runs = all.of<of_classes>(problem.out.plane(0));
  const Touching touching(problem);
  const int slice_words = touching.slice_rows * runs.across;
  const int index = slice_words + static_cast<int>(blockIdx.x * blockDim.x) + thread_rank();
  const int x = index % runs.across;
  const int row = index / runs.across;
  const int y = row % touching.slice_rows;
  const RunWord word = index < runs.words ? runs.word(index) : RunWord{};
  const unsigned like_left = word.set & ~word.starts;
  const auto row_at = [&](int dy, int dz) -> Alike {
    if (index >= runs.words || y + dy < 0 || y + dy >= touching.slice_rows) return {};
    if constexpr (of_classes) {
      // A likeness that is missed at the word's ends costs only a needless link.
      if (word.set == 0 || (dy == 0 && dz == 0)) return {like_left, word.set, like_left >> 1};
      return alike_in_row(problem, x * word_bits, row, row + dy + dz * touching.slice_rows);
    } else {
      const unsigned* own = runs.bits + index + dy * runs.across + dz * slice_words;
      return Alike::of_mask(x > 0 ? own[-1] : 0, own[0], x + 1 < runs.across ? own[1] : 0);
    }
  };
  const Alike here[] = {row_at(-1, 0), row_at(0, 0)};
  const Alike back[] = {row_at(-1, -1), row_at(0, -1)};
  const auto link = [&](unsigned contacts, int dx, int dy) {
    repeat_together([&] { return contacts != 0; },
                    [&] {
                      const int bit = __ffs(static_cast<int>(contacts)) - 1;
                      const int other = index - slice_words + dy * runs.across + ((bit + dx) >> 5);
                      unite(runs, index * nodes + run_at(word.starts, bit),
                            other * nodes + run_at(runs.word(other).starts, (bit + dx) & 31));
                      contacts &= contacts - 1;
                    });
  };

  // Straight back, unless the pixels to the left or those above are linked so.
  link(word.set & back[1].straight & ~(here[1].behind & back[1].behind) &
           ~(here[0].straight & back[0].straight),
       0, 0);

  // Aslant, from a pixel with none straight back, to one with none straight ahead.
  const unsigned alone = word.set & ~back[1].straight;
  if (touching.most_steps_back == 0 || !__any_sync(all_lanes, alone != 0)) return;
#pragma unroll 1
  for (int dy = -1; dy <= 1; ++dy) {
    const Alike beside = dy > 0 ? row_at(1, 0) : (dy < 0 ? here[0] : here[1]);
    const Alike other = dy > 0 ? row_at(1, -1) : (dy < 0 ? back[0] : back[1]);
#pragma unroll 1
    for (int dx = -1; dx <= 1; ++dx) {
      if (dx * dx + dy * dy > touching.most_steps_back) continue;
      const unsigned implied = dy == 0 ? here[0].straight & back[0].at(dx) : (dx == 0 ? 0 : other.straight);
      const unsigned contacts = alone & other.at(dx) & ~beside.at(dx) & ~implied;
      link(contacts & ~(contacts << 1 & like_left), dx, dy);
    }
  }
}

}  // namespace

void unite_across_slices(const LabelProblem& problem, const Runs& runs, Context& context) {
  constexpr int slice_threads = 128;
  const int64_t words = words_in(problem.in.widest, problem.in.tallest - problem.in.tallest / problem.depth);
  launch_chained(context, {static_cast<unsigned>(ceil_div<int64_t>(words, slice_threads)), slice_threads},
                 runs.of_classes ? unite_slices<true> : unite_slices<false>, problem, runs);
}

}  // namespace pixelproof::run_steps
