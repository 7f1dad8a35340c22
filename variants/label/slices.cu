// A thread has one word of a slice, and makes only the links to the slice before that no other link implies.
#include "runtime/chained_launch.cuh"
#include "variants/label/runs.cuh"
#include "variants/label/union_find.cuh"

namespace pixelproof {
namespace slices_label {
namespace {

/// A word, between its neighbours in the row.
struct WordInRow {
  /// The pixels that lie `dx` from each of the word's.
  [[nodiscard]] __device__ unsigned at(int dx) const {
    return dx == 0 ? own : (dx < 0 ? __funnelshift_l(left, own, 1) : __funnelshift_r(own, right, 1));
  }

  unsigned left, own, right;
};

__global__ void unite_slices(LabelProblem problem, Runs all) {
  follow_earlier_kernels();
  const ImageRuns runs = all.of(problem.in.plane(0));
  const Touching touching(problem);
  const int slice_words = touching.slice_rows * runs.across;
  const int index = slice_words + static_cast<int>(blockIdx.x * blockDim.x) + thread_rank();
  const int x = index % runs.across;
  const int y = index / runs.across % touching.slice_rows;
  const auto row_at = [&](int dy, int dz) {
    if (index >= runs.words || y + dy < 0 || y + dy >= touching.slice_rows) return WordInRow{};
    const unsigned* own = runs.bits + index + dy * runs.across + dz * slice_words;
    return WordInRow{x > 0 ? own[-1] : 0, own[0], x + 1 < runs.across ? own[1] : 0};
  };
  const WordInRow here[] = {row_at(-1, 0), row_at(0, 0)};
  const WordInRow back[] = {row_at(-1, -1), row_at(0, -1)};
  const unsigned word = here[1].own;
  const auto link = [&](unsigned contacts, int dx, int dy, const WordInRow& other) {
    repeat_together(
        [&] { return contacts != 0; },
        [&] {
          const int bit = __ffs(static_cast<int>(contacts)) - 1;
          const int step = (bit + dx) >> 5;
          unite(runs, index * runs_per_word + run_at(word, bit),
                (index - slice_words + dy * runs.across + step) * runs_per_word +
                    run_at(step == 0 ? other.own : (step < 0 ? other.left : other.right), (bit + dx) & 31));
          contacts &= contacts - 1;
        });
  };

  // Straight back, unless the pixels to the left or those above are linked so.
  link(word & back[1].own & ~(here[1].at(-1) & back[1].at(-1)) & ~(here[0].own & back[0].own), 0, 0, back[1]);

  // Aslant, from a pixel with none straight back, to one with none straight ahead.
  const unsigned alone = word & ~back[1].own;
  if (touching.most_steps_back == 0 || !__any_sync(all_lanes, alone != 0)) return;
#pragma unroll 1
  for (int dy = -1; dy <= 1; ++dy) {
    const WordInRow beside = row_at(dy, 0);
    const WordInRow other = row_at(dy, -1);
#pragma unroll 1
    for (int dx = -1; dx <= 1; ++dx) {
      if (dx * dx + dy * dy > touching.most_steps_back) continue;
      const unsigned implied = dy == 0 ? here[0].own & back[0].at(dx) : (dx == 0 ? 0 : other.own);
      const unsigned contacts = alone & other.at(dx) & ~beside.at(dx) & ~implied;
      link(contacts & ~(contacts << 1), dx, dy, other);
    }
  }
}

}  // namespace
}  // namespace slices_label

void unite_runs_across_slices(const LabelProblem& problem, const Runs& runs, Context& context) {
  constexpr int threads = 128;
  const int64_t words = words_in(problem.in.widest, problem.in.tallest - problem.in.tallest / problem.depth);
  launch_chained(context, {static_cast<unsigned>(ceil_div<int64_t>(words, threads)), threads},
                 slices_label::unite_slices, problem, runs);
}

}  // namespace pixelproof
