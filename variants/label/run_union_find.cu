// A thread has one word of 32 pixels, and a block a tile of 8 x 32 words. A node is a run of ones in a word.
//
//     thread 0                  thread 1
//     ..111....1111.......111 | 1111.....11....     runs join across words,
//     ....1111111........11.. | ........1111...     and to those that they touch above
//     thread 8                  thread 9
//
// The input is read once, the output is written once, and all between them stays in the L2 cache.
#include "runtime/chained_launch.cuh"
#include "variants/common/groups.cuh"
#include "variants/label/runs.cuh"
#include "variants/label/union_find.cuh"
#include "variants/label_stats/block_table.cuh"

namespace pixelproof::run_union_find_label {
namespace {

constexpr int threads = 256;
constexpr int wide = 8;                            ///< Words across a tile.
constexpr int narrow = 2;                          ///< Likewise, for images that are no wider.
constexpr int slots_per_word = runs_per_word + 1;  // One spare, so that neighbours fall in different banks.
constexpr int group = 4;
constexpr int words_counted = 2;  ///< By one thread.
constexpr int chunk_words = words_counted * threads;

/// A thread's word in a tile.
template <int tile_words>
struct PlaceIn {
  int x, y;

  __device__ explicit PlaceIn(int rank)
      : x(rank & (tile_words - 1)), y(static_cast<int>(static_cast<unsigned>(rank) / tile_words)) {}
  __device__ PlaceIn(int across, int down) : x(across), y(down) {}

  [[nodiscard]] __device__ bool is_in_tile() const { return x >= 0 && x < tile_words && y >= 0; }
  [[nodiscard]] __device__ int64_t pixel(Tile tile) const { return tile.x + x * word_bits; }
  [[nodiscard]] __device__ bool is_in(const Plane& plane, Tile tile) const {
    return pixel(tile) >= 0 && pixel(tile) < plane.width && tile.y + y >= 0 && tile.y + y < plane.height;
  }
  [[nodiscard]] __device__ int word(const ImageRuns& runs, Tile tile) const {
    return (static_cast<int>(tile.y) + y) * runs.across + static_cast<int>(tile.x) / word_bits + x;
  }
};

__device__ unsigned pack_bytes(uint4 bytes) {
  const auto nibble = [](unsigned four) {
    return ((((four & 0x7f7f7f7f) + 0x7f7f7f7f) | four) & 0x80808080) * 0x00204081 >> 28;
  };
  return nibble(bytes.x) | nibble(bytes.y) << 4 | nibble(bytes.z) << 8 | nibble(bytes.w) << 12;
}

/// This thread's word. Aligned bytes are packed by their own thread, and anything else by the warp.
template <class T, int tile_words>
__device__ unsigned pack_word(const Plane& in, Tile tile, bool aligned) {
  if (sizeof(T) == 1 && aligned && tile.x + tile_words * word_bits <= in.width) {
    const PlaceIn<tile_words> own(thread_rank());
    if (!own.is_in(in, tile)) return 0;
    const auto* vectors = reinterpret_cast<const uint4*>(in.row<T>(tile.y + own.y) + own.pixel(tile));
    return pack_bytes(__ldg(vectors)) | pack_bytes(__ldg(vectors + 1)) << 16;
  }
  unsigned packed = 0;
  for (int row = 0; row < warp_size / tile_words; ++row) {
    const int64_t y = tile.y + warp_rank() * (warp_size / tile_words) + row;
    if (y >= in.height) break;
    T samples[tile_words];
#pragma unroll
    for (int x = 0; x < tile_words; ++x) {
      const int64_t pixel = tile.x + x * word_bits + lane_rank();
      samples[x] = pixel < in.width ? in.row<T>(y)[pixel] : 0;
    }
#pragma unroll
    for (int x = 0; x < tile_words; ++x) {
      if (tile.x + x * word_bits >= in.width) break;
      const unsigned word = __ballot_sync(all_lanes, samples[x] != 0);
      if (lane_rank() == row * tile_words + x) packed = word;
    }
  }
  return packed;
}

template <class T, int tile_words>
__global__ void PIXELPROOF_BOUNDS(threads, 6)
    unite_runs_in_tiles(LabelProblem problem, Tiling tiling, Runs all) {
  follow_earlier_kernels();
  using Place = PlaceIn<tile_words>;
  __shared__ unsigned words[threads];
  __shared__ int local[threads * slots_per_word];
  const auto in_tile = [&](int node) { return &local[node]; };
  const Plane in = problem.in.plane(tiling.plane());
  const ImageRuns runs = all.of(in);
  const Touching touching(problem);
  const Place own(thread_rank());
  const int first = thread_rank() * slots_per_word;
  const auto above = [&](Link link) {
    return first + (link.dx - tile_words) * slots_per_word + link.other_run;
  };
  tiling.for_each(in.width, in.height, [&](Tile tile) {
    const unsigned word = pack_word<T, tile_words>(in, tile, problem.in.alignment == sizeof(uint4));
    const int count = run_count(word);
    words[thread_rank()] = word;
    __syncthreads();

    // A run's first link needs no union: it is simply its parent.
    const bool starts_slice = touching.starts_slice(tile.y + own.y);
    const Neighbourhood around([&](int dx, int dy) {
      return Place(own.x + dx, own.y + dy).is_in_tile() && (dy == 0 || !starts_slice)
                 ? words[thread_rank() + dy * tile_words + dx]
                 : 0;
    });
    Contacts contacts = around.contacts(touching.diagonal);
#pragma unroll 1
    for (int node = first; node < first + count; ++node) local[node] = node;
    for (Contacts firsts = contacts.take_firsts(word); firsts.any() != 0;) {
      const Link link = around.take(firsts);
      local[first + link.run] = above(link);
    }
    const int left = first - slots_per_word + run_count(around.left) - 1;
    bool needs_left = around.joins_left();
    if (needs_left && local[first] == first) {
      local[first] = left;
      needs_left = false;
    }
    __syncthreads();
    jump_to_roots(in_tile, first, count);

    repeat_together([&] { return needs_left || contacts.any() != 0; },
                    [&] {
                      const Link link = needs_left ? Link{} : around.take(contacts);
                      unite(in_tile, first + link.run, needs_left ? left : above(link));
                      needs_left = false;
                    });
    __syncthreads();

    const int index = own.word(runs, tile);
    const int corner = Place(0).word(runs, tile);
    unsigned roots = 0;
    int* parent = runs(index * runs_per_word);
    for (int run = 0; __any_sync(all_lanes, run < count); ++run, parent += runs.run_pitch) {
      const auto root = static_cast<unsigned>(run < count ? find_root(in_tile, first + run) : 0);
      __syncwarp();
      const Place place(static_cast<int>(root / slots_per_word));
      if (run >= count) continue;
      roots |= root == static_cast<unsigned>(first + run) ? 1U << run : 0;
      *parent = (corner + place.y * runs.across + place.x) * runs_per_word +
                static_cast<int>(root % slots_per_word);
    }
    if (!own.is_in(in, tile)) return;
    runs.bits[index] = word;
    runs.roots[index] = roots;
  });
}

/// One warp takes a tile's top row, a byte to a lane; one its left column; and one, for diagonals, its right.
/// A narrow tile has only the first.
__global__ void unite_runs_across_seams(LabelProblem problem, Tiling tiling, Runs all) {
  follow_earlier_kernels();
  const Plane in = problem.in.plane(tiling.plane());
  const ImageRuns runs = all.of(in);
  using Place = PlaceIn<wide>;
  const Touching touching(problem);
  const bool on_top = warp_rank() == 0;
  const Place own = on_top ? Place(lane_rank() / 4, 0) : Place(warp_rank() == 1 ? 0 : wide - 1, lane_rank());
  tiling.for_each(in.width, in.height, [&](Tile tile) {
    if (!own.is_in(in, tile)) return;
    const int index = own.word(runs, tile);
    const bool starts_slice = touching.starts_slice(tile.y + own.y);
    const Neighbourhood around([&](int dx, int dy) {
      return Place(own.x + dx, own.y + dy).is_in(in, tile) && (dy == 0 || !starts_slice)
                 ? runs.bits[index + dy * runs.across + dx]
                 : 0;
    });
    const int first = index * runs_per_word;
    // Where the row above crosses the seam too, and both sides hang from it, that link is enough.
    const bool linked_above = own.y > 0 && (around.up & around.up_left >> 31) != 0;
    if (warp_rank() == 1 && around.joins_left() && !linked_above)
      unite(runs, first, first - runs_per_word + run_count(around.left) - 1);
    const unsigned bits =
        on_top ? 0xffU << 8 * (lane_rank() % 4) : (own.y > 0 ? 1U << (own.x == 0 ? 0 : word_bits - 1) : 0);
    for (Contacts contacts = around.contacts(touching.diagonal).among(bits); contacts.any() != 0;) {
      const Link link = around.take(contacts);
      if (!Place(own.x + link.dx, own.y - 1).is_in_tile())
        unite(runs, first + link.run, first + (link.dx - runs.across) * runs_per_word + link.other_run);
    }
  });
}

/// Points each tile's roots at the true ones, and counts those.
__global__ void count_run_roots(LabelProblem problem, Tiling tiling, Runs all, RootCounts counts) {
  follow_earlier_kernels();
  const Plane in = problem.in.plane(tiling.plane());
  const ImageRuns runs = all.of(in);
  tiling.for_each(runs.words, 1, [&](Tile chunk) {
    const int first = static_cast<int>(chunk.x) + thread_rank() * words_counted;
    unsigned tile_roots = 0;  // Of both words, which is of 32 nodes in a row.
#pragma unroll
    for (int i = 0; i < words_counted; ++i)
      tile_roots |= first + i < runs.words ? runs.roots[first + i] << i * runs_per_word : 0;
    unsigned roots = 0;
    for_each_bit(tile_roots, [&](int run) {
      const int node = first * runs_per_word + run;
      roots |= flatten(runs, node) == node ? 1U << run : 0;
    });
    __syncwarp();
    const BlockSum<int> sum = block_sum(__popc(roots));
    if (first < runs.words) runs.roots[first] = (roots & 0xffff) | sum.before << 16;
    if (first + 1 < runs.words)
      runs.roots[first + 1] = roots >> 16 | (sum.before + __popc(roots & 0xffff)) << 16;
    if (thread_rank() == 0) counts.of(in)[first / chunk_words] = sum.total;
  });
}

/// Each run's label, through its tile's root to the true one. Several chains of loads are in flight at once.
__device__ void look_up_labels(const ImageRuns& runs, const int64_t* starts, int index, int count,
                               int* labels) {
  constexpr int in_flight = 4;
  const auto first_start = static_cast<int>(__ldg(starts));
#pragma unroll 1
  for (int first = 0; first < count; first += in_flight) {
    int nodes[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i)
      nodes[i] = __ldg(runs(index * runs_per_word) + lesser(first + i, count - 1) * runs.run_pitch);
#pragma unroll
    for (int& node : nodes) node = __ldg(runs(node));
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const unsigned word = nodes[i] >> 4;
      const unsigned roots = __ldg(&runs.roots[word]);
      const unsigned through = roots & ((2U << (nodes[i] & (runs_per_word - 1))) - 1);
      labels[first + i] = static_cast<int>(__ldg(&starts[word / chunk_words])) - first_start +
                          static_cast<int>(roots >> 16) + __popc(through);
    }
  }
}

/// The labels of the four pixels from `bit` on, which meet at most two runs.
__device__ Group<int, group> four_labels(unsigned word, int bit, const int* labels) {
  const unsigned set = word >> bit & 0xf;
  const unsigned in_second = set & (set + (set & (0 - set)));
  const int* own = labels + __popc(run_ends(word) & ((1U << bit) - 1));
  const int one = own[0];
  const int other = own[in_second != 0 ? 1 : 0];
  Group<int, group> pixels;
#pragma unroll
  for (int i = 0; i < group; ++i)
    pixels.set(i, (set >> i & 1) == 0 ? 0 : (i >= 2 && (in_second >> i & 1) != 0 ? other : one));
  return pixels;
}

/// The warp writes its own words, four at a time.
template <int tile_words>
__device__ void write_words(const Plane& out, Tile tile, unsigned word, const int (*labels)[slots_per_word],
                            bool aligned) {
  constexpr int steps = word_bits / group;
  constexpr int rows = warp_size / tile_words;
  const int64_t top = tile.y + warp_rank() * rows;
  const int bit = lane_rank() * group % word_bits;
  const auto owner = [](int step) { return step * group + lane_rank() / steps; };
  const auto pixels = [&](int step) {
    return four_labels(__shfl_sync(all_lanes, word, owner(step)), bit,
                       labels[warp_rank() * warp_size + owner(step)]);
  };
  if (tile_words == wide && aligned && tile.x + wide * word_bits <= out.width && top + rows <= out.height) {
#pragma unroll
    for (int step = 0; step < steps; ++step)
      pixels(step).store_aligned(out.row<int>(top + step / 2) + tile.x + lane_rank() * group +
                                 step % 2 * warp_size * group);
    return;
  }
#pragma unroll 1
  for (int step = 0; step < steps && top + step * group / tile_words < out.height; ++step) {
    const PlaceIn<tile_words> place(owner(step));
    const int64_t x = place.pixel(tile) + bit;
    const auto present =
        static_cast<int>(top + place.y < out.height ? lesser<int64_t>(out.width - x, group) : 0);
    pixels(step).store(out.row<int>(top + place.y) + x, present);
  }
}

template <bool with_stats, int tile_words>
__global__ void PIXELPROOF_BOUNDS(threads, with_stats ? 3 : 5)
    write_run_labels(LabelProblem problem, Tiling tiling, Runs all, RootCounts counts) {
  follow_earlier_kernels();
  __shared__ int labels[threads][slots_per_word];
  const Plane out = problem.out.plane(tiling.plane());
  const ImageRuns runs = all.of(out);
  const PlaceIn<tile_words> own(thread_rank());
  tiling.for_each(out.width, out.height, [&](Tile tile) {
    const unsigned word = own.is_in(out, tile) ? __ldg(&runs.bits[own.word(runs, tile)]) : 0;
    __syncwarp();  // The last tile may still be in use.
    if (word != 0)
      look_up_labels(runs, counts.of(out), own.word(runs, tile), run_count(word), labels[thread_rank()]);
    __syncwarp();

    write_words<tile_words>(out, tile, word, labels, problem.out.alignment == sizeof(uint4));

    if constexpr (with_stats) {
      BlockTable table(counts.keyed(problem).tallies_of(out), tile);
      const int* label = labels[thread_rank()];
      unsigned ends = run_ends(word);
      unsigned starts = run_starts(word);
      repeat_together([&] { return starts != 0; },
                      [&] {
                        const int start = __ffs(static_cast<int>(starts)) - 1;
                        table.add(*label++, Part::run(own.x * word_bits + start, own.y,
                                                      __ffs(static_cast<int>(ends)) - start));
                        starts &= starts - 1;
                        ends &= ends - 1;
                      });
      table.finish();
    }
  });
}

template <int tile_words>
void run_tiles(const LabelProblem& problem, Context& context) {
  const Batch& in = problem.in;
  const Shares shares = Runs::shares_of(in);
  const int each = Runs::scratch_per_word(in);
  const Runs runs{shares, each, context.scratch<unsigned>(shares.total(in) * each)};
  const RootCounts counts(context, in, ceil_div(shares.per_image, chunk_words), word_bits * chunk_words,
                          ceil_div(shares.per_image, chunk_words) + 1);
  const Tiling tiles = Tiling::of_pixels(in, tile_words * word_bits, threads / tile_words);
  const Tiling chunks = Tiling::of_items(
      in, chunk_words, [](const ImageRecord& image) { return words_in(image.width, image.height); });
  const LaunchShape per_word{tiles.blocks(), threads};

  // 1. Pack the bits, and unite within each tile.
  with_bits_of(in.type, [&]<class T>(T) {
    launch(context, per_word, unite_runs_in_tiles<T, tile_words>, problem, tiles, runs);
  });
  // 2. Unite across the seams, and a volume's slices.
  const unsigned seams = tile_words == narrow ? 1 : (problem.connectivity > 6 ? 3 : 2);
  launch_chained(context, {tiles.blocks(), seams * warp_size}, unite_runs_across_seams, problem, tiles, runs);
  if (problem.depth > 1) unite_runs_across_slices(problem, runs, context);
  // 3. Number the roots in raster order.
  launch_chained(context, {chunks.blocks(), threads}, count_run_roots, problem, chunks, runs, counts);
  start_labels(problem, counts, context);
  // 4. Write the labels, and add up their stats.
  if (problem.stats.count == nullptr)
    return launch_chained(context, per_word, write_run_labels<false, tile_words>, problem, tiles, runs,
                          counts);
  clear_rows(counts.keyed(problem), context);
  launch(context, per_word, write_run_labels<true, tile_words>, problem, tiles, runs, counts);
  finish_rows(counts.keyed(problem), context);
}

void run(const LabelProblem& problem, Context& context) {
  (problem.in.widest <= narrow * word_bits ? run_tiles<narrow> : run_tiles<wide>)(problem, context);
}

const Registration run_union_find(Variant<LabelProblem>{
    .info = {.name = "run-union-find",
             .idea = "Union-find over runs of bit-packed rows, in tiles and then across seams; stats are "
                     "added run by run.",
             .inputs = "joining non-zero pixels, with fewer than 2^27 words of 32 an image",
             .takes = {"volume", "min-area"}},
    .accepts =
        [](const LabelProblem& problem) {
          return problem.join == Join::nonzero &&
                 words_in(problem.in.widest, problem.in.tallest) * greater(problem.depth, 1) < 1 << 27;
        },
    .run = whole<run>,
});

}  // namespace
}  // namespace pixelproof::run_union_find_label
