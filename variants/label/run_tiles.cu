// Unites the runs of each tile in shared memory, and leaves each one's parent at its tile's root.
#include "runtime/intrinsics.cuh"
#include "variants/label/equal_pixels.cuh"
#include "variants/label/run_steps.cuh"

namespace pixelproof::run_steps {
namespace {

__device__ unsigned pack_bytes(uint4 bytes) {
  const auto nibble = [](unsigned four) {
    return ((((four & 0x7f7f7f7f) + 0x7f7f7f7f) | four) & 0x80808080) * 0x00204081 >> 28;
  };
  return nibble(bytes.x) | nibble(bytes.y) << 4 | nibble(bytes.z) << 8 | nibble(bytes.w) << 12;
}

/// In place of a mask's type: bytes in rows of whole vectors; and maps of classes, of bytes or of any wider
/// type.
struct ByteVectors {};
struct ByteClasses {};
struct WideClasses {};

/// As many as a multiprocessor holds without spilling registers.
template <class T>
constexpr int tile_blocks = 6;
template <>
constexpr int tile_blocks<ByteVectors> = 8;
template <>
constexpr int tile_blocks<ByteClasses> = 4;
template <>
constexpr int tile_blocks<WideClasses> = 3;

/// This thread's word, of a mask of bytes.
template <class T, int tile_words>
  requires(sizeof(T) == 1)
__device__ unsigned pack_word(const Plane& in, Tile tile) {
  const PlaceIn<tile_words> own(thread_rank());
  if (!own.is_in(in, tile)) return 0;
  const uint8_t* row = in.row<uint8_t>(tile.y + own.y);
  uint4 halves[2] = {};
  if constexpr (std::is_same_v<T, ByteVectors>) {
    const auto* vectors = reinterpret_cast<const uint4*>(row + own.pixel(tile));
    halves[0] = __ldg(vectors);
    if (own.pixel(tile) + vector_bytes < in.width) halves[1] = __ldg(vectors + 1);
  } else {
    memcpy(halves, RowPiece(row, in.width, own.pixel(tile)).each + 1, sizeof halves);
  }
  return pack_bytes(halves[0]) | pack_bytes(halves[1]) << 16;
}

/// Wider samples are packed by the warp.
template <class T, int tile_words>
__device__ unsigned pack_word(const Plane& in, Tile tile) {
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

/// Of this thread's word, in a map of classes. Lanes take the pieces of the warp's words in turn, so that
/// their loads are side by side.
__device__ Likeness likeness_of_classes(const Plane& in, int bytes, Tile tile, bool has_above,
                                        bool diagonal) {
  const PlaceIn<wide> own(thread_rank());
  if (bytes > 1 && own.is_in(in, tile)) prefetch(in.row<uint8_t>(tile.y + own.y) + own.pixel(tile) * bytes);
  const int piece = lane_rank() & (bytes - 1);
  Differences word{};
#pragma unroll 1
  for (int turn = 0; turn < bytes; ++turn) {
    const int owner = (turn * warp_size + lane_rank()) >> bytes / 2;
    const PlaceIn<wide> place(warp_rank() * warp_size + owner);
    const bool has_other = __shfl_sync(all_lanes, static_cast<int>(has_above), owner) != 0;
    const int64_t y = tile.y + place.y;
    Differences part{};
    if (y < in.height)
      part.add_piece<true>(in, bytes, place.pixel(tile) * bytes + piece * RowPiece::bytes, y, y - 1,
                           has_other, diagonal);
    if (bytes == 1) {
      word = part;
      break;
    }
    const auto collect = [&](unsigned& whole, unsigned bits) {
      bits <<= piece * (word_bits >> bytes / 2);
      bits |= __shfl_xor_sync(all_lanes, bits, 1);
      bits |= __shfl_xor_sync(all_lanes, bits, bytes / 2);
      bits = __shfl_sync(all_lanes, bits, lane_rank() * bytes % warp_size);
      if (lane_rank() * bytes / warp_size == turn) whole = bits;
    };
    collect(word.zero, part.zero), collect(word.left, part.left);
    collect(word.other.behind, part.other.behind), collect(word.other.straight, part.other.straight);
    collect(word.other.forward, part.other.forward);
  }
  const unsigned like_left = word.zero & ~word.left;
  return {word.zero, like_left, like_left >> 1, word.alike(diagonal)};
}

/// Each tile's root gets its component's area within the tile. It is taken from the root's own slot, which no
/// other run needs once all point at their roots.
template <bool of_classes>
__device__ void add_tile_areas(const ImageRuns<of_classes>& runs, int* local, RunWord word, int index) {
  const int first = thread_rank() * slots_per_word<of_classes>;
  unsigned roots = 0;
  for_each_run(word, [&](int run, int /*start*/, int /*length*/) {
    roots |= flatten([&](int node) { return &local[node]; }, first + run) == first + run ? 1U << run : 0;
  });
  __syncthreads();
  for_each_run(word, [&](int run, int /*start*/, int length) {
    atomicAdd(&local[(roots >> run & 1) != 0 ? first + run : local[first + run]], length);
  });
  __syncthreads();
  for_each_bit(roots, [&](int run) {
    runs.areas[runs.place(index * runs_per_word<of_classes> + run)] = local[first + run] - (first + run);
  });
}

/// Returns which of the word's runs are roots.
template <int tile_words, bool of_classes>
__device__ unsigned store_parents(const ImageRuns<of_classes>& runs, int* local, int count, int index,
                                  Tile tile) {
  constexpr int slots = slots_per_word<of_classes>;
  constexpr int nodes = runs_per_word<of_classes>;
  const int first = thread_rank() * slots;
  const int corner = PlaceIn<tile_words>(0).word(runs.across, tile);
  unsigned roots = 0;
  int* parent = runs.parents + runs.place(index * nodes);
  for (int run = 0; __any_sync(all_lanes, run < count); ++run, parent += runs.run_pitch) {
    const auto root = static_cast<unsigned>(
        run < count ? find_root([&](int node) { return &local[node]; }, first + run) : 0);
    __syncwarp();
    const PlaceIn<tile_words> place(static_cast<int>(root / slots));
    if (run >= count) continue;
    roots |= root == static_cast<unsigned>(first + run) ? 1U << run : 0;
    *(runs.is_in_output(run) ? runs(index * nodes + run) : parent) =
        (corner + place.y * runs.across + place.x) * nodes + static_cast<int>(root % slots);
  }
  return roots;
}

template <class T, int tile_words>
__global__ void PIXELPROOF_BOUNDS(threads, tile_blocks<T>)
    unite_runs_in_tiles(const __grid_constant__ LabelProblem problem, Tiling tiling, Runs all) {
  let_next_kernel_start();
  using Place = PlaceIn<tile_words>;
  constexpr bool of_classes = std::is_same_v<T, ByteClasses> || std::is_same_v<T, WideClasses>;
  constexpr int slots = slots_per_word<of_classes>;
  __shared__ unsigned words[threads];  // A mask's set pixels, or where classes start.
  __shared__ int local[threads * slots];
  const auto in_tile = [&](int node) { return &local[node]; };
  const Plane in = problem.in.plane(tiling.plane());
  const auto runs = all.of<of_classes>(of_classes ? problem.out.plane(tiling.plane()) : in);
  const Touching touching(problem);
  const Place own(thread_rank());
  const int first = thread_rank() * slots;
  const auto above = [&](Link link) { return first + (link.dx - tile_words) * slots + link.other_run; };
  tiling.for_each(in.width, in.height, [&](Tile tile) {
    // 1. Find the runs, and their contacts within the tile.
    const bool has_above = own.y > 0 && !touching.starts_slice(tile.y + own.y);
    const auto word_at = [&](int dx, int dy) {
      return Place(own.x + dx, 0).is_in_tile() && (dy == 0 || has_above)
                 ? words[thread_rank() + dy * tile_words + dx]
                 : 0;
    };
    Likeness like{};
    if constexpr (of_classes) {
      const int bytes = std::is_same_v<T, ByteClasses> ? 1 : (size_of(problem.in.type) == 2 ? 2 : 4);
      like = likeness_of_classes(in, bytes, tile, has_above, touching.diagonal);
      if (own.x == 0) like.left &= ~1U, like.above.behind &= ~1U;
      if (own.x == tile_words - 1) like.above.forward &= ~0U >> 1;
      words[thread_rank()] = like.set & (~like.left | 1);
    } else {
      words[thread_rank()] = pack_word<T, tile_words>(in, tile);
    }
    __syncthreads();
    if constexpr (!of_classes) like = Likeness::of_mask(word_at);
    const Neighbourhood around([&](int dx, int dy) {
      return of_classes ? word_at(dx, dy) : RunWord::of_mask(word_at(dx, dy)).starts;
    });
    const RunWord word{like.set, around.own};
    Contacts contacts = like.contacts(touching.diagonal);

    // 2. A run's first link needs no union: it is simply its parent.
#pragma unroll 1
    for (int node = first; node < first + word.count(); ++node) local[node] = node;
    unsigned linked = 0;
    for (Contacts firsts = contacts.take_firsts(word); firsts.any() != 0;) {
      const Link link = around.take(firsts, like);
      local[first + link.run] = above(link);
      linked |= 1U << link.run;
    }
    const int left = first - slots + __popc(around.left) - 1;
    bool needs_left = like.joins_left();
    if (needs_left && (linked & 1) == 0) local[first] = left, linked |= 1, needs_left = false;
    __syncthreads();
    jump_to_roots(in_tile, first, linked);

    // 3. The other links.
    repeat_together([&] { return needs_left || contacts.any() != 0; },
                    [&] {
                      const Link link = needs_left ? Link{} : around.take(contacts, like);
                      unite(in_tile, first + link.run, needs_left ? left : above(link));
                      needs_left = false;
                    });
    __syncthreads();

    const int index = own.word(runs.across, tile);
    const unsigned roots = store_parents<tile_words>(runs, local, word.count(), index, tile);
    if (all.areas != nullptr) add_tile_areas(runs, local, word, index);
    if (!own.is_in(in, tile)) return;
    runs.bits[index] = word.set;
    runs.roots[index * runs.groups_per_word] = roots & 0xffff;
    if constexpr (of_classes)
      runs.bits[runs.words + index] = word.starts, runs.roots[2 * index + 1] = roots >> 16;
  });
}

}  // namespace

void unite_in_tiles(const LabelProblem& problem, const Tiling& tiles, const Runs& runs, Context& context) {
  const Batch& in = problem.in;
  auto kernel =
      in.type == Type::u8 ? unite_runs_in_tiles<ByteClasses, wide> : unite_runs_in_tiles<WideClasses, wide>;
  if (!runs.of_classes) {
    with_bits_of(in.type, [&]<class T>(T) {
      kernel = is_narrow(tiles) ? unite_runs_in_tiles<T, narrow> : unite_runs_in_tiles<T, wide>;
    });
    if (in.type == Type::u8 && !is_narrow(tiles) && in.ragged == nullptr && in.alignment == vector_bytes &&
        in.widest % vector_bytes == 0)
      kernel = unite_runs_in_tiles<ByteVectors, wide>;
  }
  launch(context, {tiles.blocks(), threads}, kernel, problem, tiles, runs);
}

}  // namespace pixelproof::run_steps
