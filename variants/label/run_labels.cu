// From united runs to labels: the roots are counted in raster order, and each run looks up its root's number.
#include "variants/common/groups.cuh"
#include "variants/label/run_steps.cuh"
#include "variants/label_stats/block_table.cuh"

namespace pixelproof::run_steps {
namespace {

constexpr int group = 4;
constexpr int chunk_groups = 2 * threads;  ///< Of nodes. A thread counts two.

/// Of the tiles' roots among 32 nodes from `first` on: those that have since been given parents. Several
/// loads are in flight at once.
template <bool of_classes>
__device__ unsigned moved_roots(const ImageRuns<of_classes>& runs, int first, unsigned roots) {
  constexpr int in_flight = 8;
  unsigned moved = 0;
#pragma unroll 1
  for (int from = 0; roots != 0; from += in_flight / 2, roots = (roots & 0xfff0fff0) >> in_flight / 2) {
    const auto bit_of = [](int i) { return i / 2 + i % 2 * group_nodes; };
    int parents[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const int node = first + from + bit_of(i);
      parents[i] = (roots >> bit_of(i) & 1) != 0 ? parent_of(runs, node) : node;
    }
#pragma unroll
    for (int i = 0; i < in_flight; ++i)
      moved |= parents[i] != first + from + bit_of(i) ? 1U << bit_of(i) << from : 0;
  }
  return moved;
}

/// Points each tile's roots at the true ones, and counts those. If small components are to be dropped, the
/// true roots gather their areas, and a second launch `is_sifting` them.
template <bool of_classes>
__global__ void count_run_roots(LabelProblem problem, Tiling tiling, Runs all, RootCounts counts,
                                bool is_sifting) {
  follow_earlier_kernels();
  const Plane out = problem.out.plane(tiling.plane());
  const auto runs = all.of<of_classes>(out);
  const int groups = runs.words * runs.groups_per_word;
  tiling.for_each(groups, 1, [&](Tile chunk) {
    const int own = static_cast<int>(chunk.x) + 2 * thread_rank();
    const int first = lesser(own, groups) * group_nodes;
    const auto area = [&](int node) -> int& { return runs.areas[runs.place(node)]; };
    unsigned roots =
        (own < groups ? runs.roots[own] & 0xffff : 0) | (own + 1 < groups ? runs.roots[own + 1] << 16 : 0);
    if (is_sifting) {
      for_each_bit(roots, [&](int run) { roots ^= area(first + run) < problem.min_area ? 1U << run : 0; });
    } else {
      const unsigned doubtful = __popc(roots) > 1 ? moved_roots(runs, first, roots) : roots;
      for_each_bit(doubtful, [&](int run) {
        const int root = flatten(runs, first + run);
        if (root == first + run) return;
        roots ^= 1U << run;
        if (all.areas != nullptr) atomicAdd(&area(root), area(first + run));
      });
    }
    __syncwarp();
    const BlockSum<int> sum = block_sum(__popc(roots));
    if (own < groups) runs.roots[own] = (roots & 0xffff) | sum.before << 16;
    if (own + 1 < groups) runs.roots[own + 1] = roots >> 16 | (sum.before + __popc(roots & 0xffff)) << 16;
    if (thread_rank() == 0) counts.of(out)[own / chunk_groups] = sum.total;
  });
}

/// A node's parent, once all are flattened. Another tile's part of the output may already hold labels; but a
/// node that is met there is a true root.
template <bool of_classes>
__device__ int final_parent(const ImageRuns<of_classes>& runs, int node, Tile tile) {
  if (!runs.is_in_output(node)) return __ldg(runs.parents + runs.place(node));
  const Tile pixel = runs.pixel_of(node);
  const bool is_in_tile = (pixel.x & -(wide * word_bits)) == tile.x && pixel.y >= tile.y;
  return is_in_tile ? runs.out.template row<int>(pixel.y)[pixel.x] : node;
}

/// Each run's label, through its tile's root to the true one. Several chains of loads are in flight at once.
template <bool of_classes>
__device__ void look_up_labels(const ImageRuns<of_classes>& runs, const int64_t* starts, Tile tile, int index,
                               int count, int* labels) {
  constexpr int in_flight = 4;
  const auto first_start = static_cast<int>(__ldg(starts));
  const int first_node = index * runs_per_word<of_classes>;
#pragma unroll 1
  for (int first = 0; first < count; first += in_flight) {
    int nodes[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const int run = lesser(first + i, count - 1);
      nodes[i] = runs.is_in_output(run) ? *runs(first_node + run)
                                        : __ldg(runs.parents + runs.place(first_node) + run * runs.run_pitch);
    }
#pragma unroll
    for (int& node : nodes) node = final_parent(runs, node, tile);
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const unsigned own = static_cast<unsigned>(nodes[i]) / group_nodes;
      const unsigned roots = __ldg(&runs.roots[own]);
      const unsigned through = roots << (31 - (nodes[i] & (group_nodes - 1)));
      const int label = static_cast<int>(__ldg(&starts[own / chunk_groups])) - first_start +
                        static_cast<int>(roots >> 16) + __popc(through);
      labels[first + i] = label & static_cast<int>(through) >> 31;  // A dropped root has no mark.
    }
  }
}

/// The labels of a mask's four pixels from `bit` on, which meet at most two runs.
__device__ Group<int, group> four_labels(unsigned word, int bit, const int* labels) {
  const unsigned set = word >> bit & 0xf;
  const unsigned in_second = set & (set + (set & (0 - set)));
  const int* own = labels + __popc(RunWord::of_mask(word).ends() & ((1U << bit) - 1));
  const int one = own[0];
  const int other = own[in_second != 0 ? 1 : 0];
  Group<int, group> pixels;
#pragma unroll
  for (int i = 0; i < group; ++i)
    pixels.set(i, (set >> i & 1) == 0 ? 0 : (i >= 2 && (in_second >> i & 1) != 0 ? other : one));
  return pixels;
}

/// Likewise of classes, where each may start a run.
__device__ Group<int, group> four_class_labels(RunWord word, int bit, const int* labels) {
  const int* own = labels + __popc(word.starts & ((1U << bit) - 1)) - 1;
  Group<int, group> pixels;
#pragma unroll
  for (int i = 0; i < group; ++i) {
    own += word.starts >> bit >> i & 1;
    pixels.set(i, (word.set >> bit >> i & 1) != 0 ? *own : 0);
  }
  return pixels;
}

/// The warp writes its own words, four at a time.
template <int tile_words, bool of_classes>
__device__ void write_words(const Plane& out, Tile tile, RunWord word,
                            const int (*labels)[slots_per_word<of_classes>], bool aligned) {
  constexpr int steps = word_bits / group;
  constexpr int rows = warp_size / tile_words;
  const int64_t top = tile.y + warp_rank() * rows;
  const int bit = lane_rank() * group % word_bits;
  const auto owner = [](int step) { return step * group + lane_rank() / steps; };
  const auto pixels = [&](int step) {
    const unsigned set = __shfl_sync(all_lanes, word.set, owner(step));
    const int* own = labels[warp_rank() * warp_size + owner(step)];
    return of_classes ? four_class_labels({set, __shfl_sync(all_lanes, word.starts, owner(step))}, bit, own)
                      : four_labels(set, bit, own);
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

template <bool with_stats, int tile_words, bool of_classes>
__global__ void PIXELPROOF_BOUNDS(threads, with_stats || of_classes || tile_words == narrow ? 4 : 5)
    write_run_labels(LabelProblem problem, Tiling tiling, Runs all, RootCounts counts) {
  follow_earlier_kernels();
  __shared__ int labels[threads][slots_per_word<of_classes>];
  const Plane out = problem.out.plane(tiling.plane());
  const auto runs = all.of<of_classes>(out);
  const PlaceIn<tile_words> own(thread_rank());
  tiling.for_each(out.width, out.height, [&](Tile tile) {
    const int index = own.word(runs.across, tile);
    const RunWord word = own.is_in(out, tile) ? runs.word(index) : RunWord{};
    __syncwarp();  // The last tile may still be in use.
    if (word.set != 0) look_up_labels(runs, counts.of(out), tile, index, word.count(), labels[thread_rank()]);
    of_classes ? __syncthreads() : __syncwarp();  // Parents may lie in the output.

    write_words<tile_words, of_classes>(out, tile, word, labels, problem.out.alignment == sizeof(uint4));

    if constexpr (with_stats) {
      BlockTable<ImageTallies, of_classes ? 8 : 9> table(counts.keyed(problem).tallies_of(out), tile);
      for_each_run(word, [&](int run, int start, int length) {
        table.add(labels[thread_rank()][run], Part::run(own.x * word_bits + start, own.y, length));
      });
      table.finish();
    }
  });
}

template <bool with_stats>
auto writer_for(const Tiling& tiles, const Runs& runs) {
  if (runs.of_classes) return write_run_labels<with_stats, wide, true>;
  return is_narrow(tiles) ? write_run_labels<with_stats, narrow, false>
                          : write_run_labels<with_stats, wide, false>;
}

}  // namespace

void write_labels(const LabelProblem& problem, const Tiling& tiles, const Runs& runs, Context& context) {
  const int groups_per_word = runs.most_runs() / group_nodes;
  const int chunk_words = chunk_groups / groups_per_word;
  const int64_t per_image = ceil_div(runs.shares.per_image, chunk_words);
  const RootCounts counts(context, problem.in, per_image, word_bits * chunk_words, per_image + 1);
  const Tiling chunks = Tiling::of_items(problem.in, chunk_groups, [&](const ImageRecord& image) {
    return words_in(image.width, image.height) * groups_per_word;
  });
  const auto count = [&](bool is_sifting) {
    launch_chained(context, {chunks.blocks(), threads},
                   runs.of_classes ? count_run_roots<true> : count_run_roots<false>, problem, chunks, runs,
                   counts, is_sifting);
  };
  count(false);
  if (runs.areas != nullptr) count(true);
  start_labels(problem, counts, context);
  const LaunchShape per_word{tiles.blocks(), threads};
  if (problem.stats.count == nullptr)
    return launch_chained(context, per_word, writer_for<false>(tiles, runs), problem, tiles, runs, counts);
  clear_rows(counts.keyed(problem), context);
  launch_chained(context, per_word, writer_for<true>(tiles, runs), problem, tiles, runs, counts);
  finish_rows(counts.keyed(problem), context);
}

}  // namespace pixelproof::run_steps
