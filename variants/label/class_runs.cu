// Union-find over runs of equal pixels. A thread has one word of 32 pixels, and a block a tile of 8 x 32
// words.
//
//     pixels    3 3 3 7 7 0 0 7 | 7 7 ...
//     starts    1 . . 1 . 1 . 1 | 1 . ...      a node is the pixel that starts a run
//     above     1 1 . . 1 . . 1 | . 1 ...      where the pixel above is equal
//
// Each pixel then keeps 16 bits that say where its tile's root is. Only those roots have parents in global
// memory, which lie at their own pixels of the output.
#include "runtime/chained_launch.cuh"
#include "variants/common/groups.cuh"
#include "variants/label/forest.cuh"
#include "variants/label/runs.cuh"

namespace pixelproof::class_runs_label {
namespace {

constexpr int threads = 256;
constexpr int tile_words = 8;
constexpr int tile_width = tile_words * word_bits;
constexpr int tile_height = threads / tile_words;
constexpr int warp_rows = warp_size / tile_words;
constexpr int slots_per_word = word_bits + 1;  // One spare, so that neighbours fall in different banks.
constexpr int no_slot = word_bits;             ///< For the background.
constexpr int group = 4;
using Slots = Group<std::uint16_t, group>;

/// One image's scratch.
struct ImageClasses {
  [[nodiscard]] __device__ std::uint16_t* slot(int64_t x, int64_t y) const {
    return slots + y * across * word_bits + x;
  }

  /// The root of a pixel's component within its tile.
  [[nodiscard]] __device__ int node(int64_t x, int64_t y) const {
    const unsigned own = *slot(x, y);
    const unsigned word = own / slots_per_word;
    return parents.node((x & -tile_width) + word % tile_words * word_bits + own % slots_per_word,
                        (y & -tile_height) + word / tile_words);
  }

  PixelParents parents;
  int across;
  std::uint16_t* slots;
  unsigned* tile_roots;
  uint2* roots;  ///< For each word: the true ones, and how many come before them in their chunk.
};

struct Classes {
  [[nodiscard]] __device__ ImageClasses of(const Plane& out) const {
    const int64_t first = shares.start(out);
    return {{out},
            static_cast<int>(words_in(out.width, 1)),
            slots + first * word_bits,
            tile_roots + first,
            roots + first};
  }

  Shares shares;
  std::uint16_t* slots;
  unsigned* tile_roots;
  uint2* roots;
};

/// For each pixel of a word: whether it is set, and whether it equals a neighbour in the tile.
struct Likeness {
  unsigned set, left, up, up_left;
  unsigned left_is_up;  ///< Whether its left neighbour equals its upper one.
};

template <class T>
__device__ Likeness compare_pixels(const Plane& in, Tile tile, bool by_value) {
  const int64_t top = tile.y + warp_rank() * warp_rows;
  Likeness own{};
#pragma unroll 2
  for (int word = 0; word < tile_words; ++word) {
    const int64_t x = tile.x + word * word_bits + lane_rank();
    if (x - lane_rank() >= in.width) break;
    unsigned pixels[warp_rows + 1];
    unsigned lefts[warp_rows + 1];
#pragma unroll
    for (int row = 0; row <= warp_rows; ++row) {
      const int64_t y = top + row - 1;
      const bool inside = x < in.width && y >= tile.y && y < in.height;
      pixels[row] = inside ? in.row<T>(y)[x] : 0;
      lefts[row] = inside && x > tile.x ? in.row<T>(y)[x - 1] : 0;
    }
#pragma unroll
    for (int row = 0; row <= warp_rows && !by_value; ++row)
      pixels[row] = lesser(pixels[row], 1U), lefts[row] = lesser(lefts[row], 1U);
#pragma unroll
    for (int row = 1; row <= warp_rows; ++row) {
      const auto where = [](bool holds) { return __ballot_sync(all_lanes, holds); };
      const Likeness all{where(pixels[row] != 0), where(pixels[row] == lefts[row]),
                         where(pixels[row] == pixels[row - 1]), where(pixels[row] == lefts[row - 1]),
                         where(lefts[row] == pixels[row - 1])};
      if (lane_rank() == (row - 1) * tile_words + word) own = all;
    }
  }
  return own;
}

__device__ int start_of_run(unsigned starts, int bit) {
  return 31 - __clz(static_cast<int>(starts & ((2U << bit) - 1)));
}

template <class T>
__global__ void PIXELPROOF_BOUNDS(threads, 5)
    unite_classes_in_tiles(LabelProblem problem, Tiling tiling, Classes all) {
  __shared__ unsigned all_starts[threads];
  __shared__ int local[threads * slots_per_word];
  const auto in_tile = [&](int node) { return &local[node]; };
  const Plane in = problem.in.plane(tiling.plane());
  const ImageClasses classes = all.of(problem.out.plane(tiling.plane()));
  const Touching touching(problem);
  const int first = thread_rank() * slots_per_word;
  tiling.for_each(in.width, in.height, [&](Tile tile) {
    // 1. Find the runs, and enough of their contacts with the row above to connect all that touch.
    const int64_t x = tile.x + thread_rank() % tile_words * word_bits;
    const int64_t y = tile.y + thread_rank() / tile_words;
    const Likeness like = compare_pixels<T>(in, tile, problem.join == Join::equal);
    const unsigned starts = ~like.left | 1;
    const auto from_next = [&](unsigned own) {
      const unsigned next = __shfl_down_sync(all_lanes, own, 1);
      return __funnelshift_r(own, thread_rank() % tile_words == tile_words - 1 ? 0 : next, 1);
    };
    const unsigned linked = touching.starts_slice(y) ? 0 : like.set;
    const unsigned aslant = touching.diagonal ? linked & ~like.up : 0;
    unsigned straight = linked & like.up & ~(like.left & like.up_left);
    unsigned backward = aslant & like.up_left & ~like.left;
    unsigned forward = aslant & from_next(like.left_is_up & ~like.left);
    bool needs_left = (like.set & like.left & 1) != 0;
    __syncthreads();  // The last tile may still be in use.
    all_starts[thread_rank()] = starts;
    __syncthreads();
    const auto node_at = [&](int word, int bit) {
      return (word + (bit >> 5)) * slots_per_word + start_of_run(all_starts[word + (bit >> 5)], bit & 31);
    };
    const auto take = [&](unsigned among) {
      const unsigned lowest = among & (0 - among);
      const int dx = (straight & lowest) != 0 ? 0 : ((backward & lowest) != 0 ? -1 : 1);
      straight &= ~lowest, backward &= ~lowest, forward &= dx > 0 ? ~lowest : ~0U;
      return node_at(thread_rank() - tile_words, __ffs(static_cast<int>(lowest)) - 1 + dx);
    };

    // 2. A run's first link needs no union: it is simply its parent.
    for (unsigned rest = starts; rest != 0;) {
      const int bit = __ffs(static_cast<int>(rest)) - 1;
      rest &= rest - 1;
      const unsigned contacts = (straight | backward | forward) & ~0U << bit & ((rest & (0 - rest)) - 1);
      int parent = contacts != 0 ? take(contacts) : first + bit;
      if (contacts == 0 && bit == 0 && std::exchange(needs_left, false)) parent = node_at(thread_rank(), -1);
      local[first + bit] = (like.set >> bit & 1) != 0 ? parent : no_slot;
    }
    __syncthreads();
    repeat_together([&] { return needs_left || (straight | backward | forward) != 0; },
                    [&] {
                      const unsigned contacts = straight | backward | forward;
                      const int bit = needs_left ? 0 : __ffs(static_cast<int>(contacts)) - 1;
                      unite(in_tile, first + start_of_run(starts, bit),
                            needs_left ? node_at(thread_rank(), -1) : take(contacts));
                      needs_left = false;
                    });
    __syncthreads();

    // 3. Keep the roots, and each pixel's way to one.
    unsigned roots = 0;
    unsigned rest = starts & like.set;
    repeat_together([&] { return rest != 0; },
                    [&] {
                      const int bit = __ffs(static_cast<int>(rest)) - 1;
                      if (flatten(in_tile, first + bit) == first + bit) {
                        roots |= 1U << bit;
                        classes.parents.out.row<int>(y)[x + bit] = classes.parents.node(x + bit, y);
                      }
                      rest &= rest - 1;
                    });
    if (x < in.width && y < in.height) classes.tile_roots[y * classes.across + x / word_bits] = roots;
    __syncthreads();
#pragma unroll 2
    for (int step = 0; step < word_bits / group; ++step) {
      const int word = warp_rank() * warp_size + step * group + lane_rank() * group / word_bits;
      const int bit = lane_rank() * group % word_bits;
      const Tile place{tile.x + word % tile_words * word_bits, tile.y + word / tile_words};
      if (place.x >= in.width || place.y >= in.height) continue;
      Slots slots;
#pragma unroll
      for (int i = 0; i < group; ++i)
        slots.set(i, local[word * slots_per_word + start_of_run(all_starts[word], bit + i)]);
      slots.store_aligned(classes.slot(place.x + bit, place.y));
    }
  });
}

/// The block's threads take the tile's top row, and then its left and right columns.
__global__ void unite_classes_across_seams(LabelProblem problem, Tiling tiling, Classes all) {
  follow_earlier_kernels();
  const Mask mask(problem, tiling.plane());
  const ImageClasses classes = all.of(problem.out.plane(tiling.plane()));
  const int beside = thread_rank() - tile_width;
  const int own_x = beside < 0 ? thread_rank() : (beside < tile_height ? 0 : tile_width - 1);
  const int own_y = beside < 0 ? 0 : beside % tile_height;
  if (beside >= 0 && own_y == 0) return;
  tiling.for_each(classes.parents.out.width, classes.parents.out.height, [&](Tile tile) {
    const int64_t x = tile.x + own_x;
    const int64_t y = tile.y + own_y;
    mask.for_each_link(x, y, [&](int dx, int dy) {
      if (own_y + dy >= 0 && own_x + dx >= 0 && own_x + dx < tile_width) return;
      // Where the pixel to the left is linked up too, one of the two is enough.
      if (dx == 0 && own_x > 0 && mask(x - 1, y) == mask(x, y) && mask(x - 1, y - 1) == mask(x, y)) return;
      unite(classes.parents, classes.node(x, y), classes.node(x + dx, y + dy));
    });
  });
}

__global__ void unite_classes_across_slices(LabelProblem problem, Tiling tiling, Classes all) {
  follow_earlier_kernels();
  const Mask mask(problem, 0);
  const ImageClasses classes = all.of(problem.out.plane(0));
  tiling.for_each_element(problem.in.widest, problem.in.tallest, [&](int64_t x, int64_t y) {
    mask.for_each_link_back(x, y, [&](int dx, int dy) {
      unite(classes.parents, classes.node(x, y), classes.node(x + dx, y + dy));
    });
  });
}

/// Points each tile's roots at the true ones, and counts those.
__global__ void count_class_roots(LabelProblem problem, Tiling tiling, Classes all, RootCounts counts) {
  follow_earlier_kernels();
  const Plane out = problem.out.plane(tiling.plane());
  const ImageClasses classes = all.of(out);
  const int words = classes.across * out.height;
  tiling.for_each(words, 1, [&](Tile chunk) {
    const int word = static_cast<int>(chunk.x) + thread_rank();
    const int first = classes.parents.node(word % classes.across * word_bits, word / classes.across);
    unsigned roots = 0;
    for_each_bit(word < words ? classes.tile_roots[word] : 0, [&](int bit) {
      roots |= flatten(classes.parents, first + bit) == first + bit ? 1U << bit : 0;
    });
    __syncwarp();
    const BlockSum<int> sum = block_sum(__popc(roots));
    if (word < words) classes.roots[word] = {roots, static_cast<unsigned>(sum.before)};
    if (thread_rank() == 0) counts.of(out)[word / chunk_items] = sum.total;
  });
}

__global__ void PIXELPROOF_BOUNDS(threads, 6)
    write_class_labels(LabelProblem problem, Tiling tiling, Classes all, RootCounts counts) {
  follow_earlier_kernels();
  __shared__ int labels[threads * slots_per_word];
  const Plane out = problem.out.plane(tiling.plane());
  const ImageClasses classes = all.of(out);
  const Marks roots{classes.roots, counts.of(out)};
  if (thread_rank() == 0) labels[no_slot] = 0;
  tiling.for_each(out.width, out.height, [&](Tile tile) {
    constexpr int steps = word_bits / group;
    const int64_t left = tile.x + thread_rank() % (tile_width / group) * group;
    const auto row_of = [&](int step) {
      return tile.y + step * (tile_height / steps) + thread_rank() / (tile_width / group);
    };
    Slots slots[steps];
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      if (left < out.width && row_of(step) < out.height)
        slots[step] = Slots::load_aligned(classes.slot(left, row_of(step)));
    }
    const int64_t x = tile.x + thread_rank() % tile_words * word_bits;
    const int64_t y = tile.y + thread_rank() / tile_words;
    __syncthreads();  // The last tile may still be in use.
    for_each_bit(x < out.width && y < out.height ? classes.tile_roots[y * classes.across + x / word_bits] : 0,
                 [&](int bit) {
                   const unsigned root = out.row<int>(y)[x + bit];
                   const unsigned column = root % out.width;
                   labels[thread_rank() * slots_per_word + bit] =
                       static_cast<int>(roots.before(root / out.width * classes.across + column / word_bits,
                                                     column % word_bits) -
                                        roots.starts[0] + 1);
                 });
    __syncthreads();
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      if (left >= out.width || row_of(step) >= out.height) break;
      Group<int, group> four;
#pragma unroll
      for (int i = 0; i < group; ++i) four.set(i, labels[slots[step][i]]);
      four.store(out.row<int>(row_of(step)) + left,
                 static_cast<int>(lesser<int64_t>(out.width - left, group)));
    }
  });
}

void run(const LabelProblem& problem, Context& context) {
  const Batch& in = problem.in;
  const Shares shares = Runs::shares_of(in);
  const int64_t words = shares.total(in);
  const Classes classes{shares, context.scratch<std::uint16_t>(words * word_bits),
                        context.scratch<unsigned>(words), context.scratch<uint2>(words)};
  const RootCounts counts(context, in, ceil_div(shares.per_image, chunk_items), word_bits * chunk_items,
                          ceil_div(shares.per_image, chunk_items) + 1);
  const Tiling tiles = Tiling::of_pixels(in, tile_width, tile_height);
  const Tiling chunks = Tiling::of_items(
      in, chunk_items, [](const ImageRecord& image) { return words_in(image.width, image.height); });
  with_bits_of(in.type, [&]<class T>(T) {
    launch(context, {tiles.blocks(), threads}, unite_classes_in_tiles<T>, problem, tiles, classes);
  });
  launch_chained(context, {tiles.blocks(), tile_width + 2 * tile_height}, unite_classes_across_seams, problem,
                 tiles, classes);
  if (problem.depth > 1) {
    const Tiling voxels = pixel_tiles(in);
    launch_chained(context, voxels.thread_per_element(), unite_classes_across_slices, problem, voxels,
                   classes);
  }
  launch_chained(context, chunks.thread_per_element(), count_class_roots, problem, chunks, classes, counts);
  start_labels(problem, counts, context);
  launch_chained(context, {tiles.blocks(), threads}, write_class_labels, problem, tiles, classes, counts);
  add_stats(problem, counts, context);
}

const Registration class_runs(Variant<LabelProblem>{
    .info = {.name = "class-runs",
             .idea = "Union-find over runs of equal pixels in each tile; only the tiles' roots meet in "
                     "global memory.",
             .inputs = "fewer than 2^26 words of 32 an image",
             .aim = {{"join", "equal"}, {"join", "equal"}, {"join", ""}},
             .takes = {"volume", "min-area"}},
    .accepts =
        [](const LabelProblem& problem) {
          return words_in(problem.in.widest, problem.in.tallest) * greater(problem.depth, 1) < (1 << 26) - 1;
        },
    .run = whole<run>,
});

}  // namespace
}  // namespace pixelproof::class_runs_label
