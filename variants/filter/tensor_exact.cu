// Any window on samples of 8 or 16 bits, summed with no rounding, so its time does not depend on the picture.
// A warp has a patch of 8 rows by 64 bytes. The windows of one column of it lie in these words of
// column_words.cuh:
//
//     rows 0 to 3     w w w      a product takes any eight such words, under each of 16 columns,
//     rows 4 to 7     w w w      times the weights placed once for each of the 8 rows;
//     rows 8 to 11    w w w      a word that meets only zeros is left out
//
// Each byte of the weights has its own products. Only weights too far apart for five bytes leave a doubt.
#include "runtime/tensor_cores.cuh"
#include "variants/common/groups.cuh"
#include "variants/filter/column_words.cuh"
#include "variants/filter/warp_redo.cuh"
#include "variants/filter/wide_fixed_point.cuh"

namespace pixelproof::tensor_exact_filter {
namespace {

constexpr int threads = 128;
constexpr int patch_rows = 8;
constexpr int patch_bytes = 64;
constexpr int tile_bytes = threads / warp_size * patch_bytes;
constexpr int tile_rows = threads / warp_size * patch_rows;
constexpr int matrices = patch_bytes / 16;
constexpr int words_per_step = 8;

__host__ __device__ constexpr int quads_under(int rows, int taps) { return ceil_div(rows + taps - 1, 4); }

struct Products {
  CarriedProblem carried;
  WideScaling scaling;
  ColumnWords staged;
  int steps;
  /// For each step and lane: the places of its two words, and then its digits of each plane.
  const uint2* table;
};

/// The bytes 4 g to 4 g + 3 of each half of a patch, in rows 2 t and 2 t + 1, are those of lane 4 g + t.
template <class Bits, int planes>
class Patch {
 public:
  static constexpr int per_word = 4 / sizeof(Bits);
  static constexpr int outputs = 4 * per_word;

  __device__ Patch(const Products& products, const unsigned* corner) {
    const uint2* table = products.table + lane_rank();
    corner += lane_rank() / 4 * 4;
    add_step(table, corner, true);
#pragma unroll 1
    for (int step = 1; step < products.steps; ++step)
      add_step(table += (planes + 1) * warp_size, corner, false);
  }

  /// Outputs go by half, then by row, then along it. The x counts samples.
  __device__ static int2 place_of(int lane, int i) {
    return {(i / (2 * per_word) * 8 + lane / 4) * per_word + i % per_word, lane % 4 * 2 + i / per_word % 2};
  }

  [[nodiscard]] __device__ int64_t sum(int i, int64_t start) const {
    const int byte = i % per_word * static_cast<int>(sizeof(Bits));
    const auto part = [&](int plane, int column) {
      if (plane < 0 || plane >= planes) return 0;
      const int4& four = sums_[i / (2 * per_word) * 2 + column / 2][plane];
      return i / per_word % 2 == 0 ? (column % 2 == 0 ? four.x : four.z)
                                   : (column % 2 == 0 ? four.y : four.w);
    };
    unsigned high = 0;
#pragma unroll
    for (int place = 0; place < planes + static_cast<int>(sizeof(Bits)) - 1; ++place) {
      const int both = part(place, byte) + (sizeof(Bits) == 2 ? part(place - 1, byte + 1) : 0);
      if (place < 4) {
        start = add_wide_product(start, both, 1 << 8 * (place % 4));
      } else {
        high += static_cast<unsigned>(both) << 8 * (place % 4);
      }
    }
    return static_cast<int64_t>(start + (uint64_t{high} << 32));
  }

 private:
  __device__ void add_step(const uint2* table, const unsigned* corner, bool is_first) {
    const uint2 places = __ldg(table);
    uint2 digits[planes];
#pragma unroll
    for (int plane = 0; plane < planes; ++plane) digits[plane] = __ldg(table + (plane + 1) * warp_size);
#pragma unroll
    for (int matrix = 0; matrix < matrices; ++matrix) {
      const unsigned* words = corner + matrix / 2 * 32 + matrix % 2 * 2;
      const uint4 samples{words[places.x], words[places.x + 1], words[places.y], words[places.y + 1]};
#pragma unroll
      for (int plane = 0; plane < planes; ++plane)
        sums_[matrix][plane] =
            multiply_matrices(samples, digits[plane], is_first ? int4{} : sums_[matrix][plane]);
    }
  }

  int4 sums_[matrices][planes];
};

/// Stores `count` neighbouring samples, or the first `present`.
template <class Bits, int count>
__device__ void store_run(Bits* to, const int* samples, int present) {
  if constexpr (count * sizeof(Bits) >= 4) {
    Group<Bits, count> group;
#pragma unroll
    for (int i = 0; i < count; ++i) group.set(i, static_cast<Bits>(samples[i]));
    if constexpr (sizeof(Bits) == 1)
      group.word(0) = gather_bytes(samples[0], samples[1], samples[2], samples[3], 0);
    group.store(to, lesser(present, count));
  } else {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      if (i < present) to[i] = static_cast<Bits>(samples[i]);
    }
  }
}

/// `corner` counts samples.
template <class Bits, int planes>
__device__ void finish(const Products& products, const Tiling& tiling, const Patch<Bits, planes>& patch,
                       const Plane& out, Tile corner) {
  using Own = Patch<Bits, planes>;
  const WideScaling& scaling = products.scaling;
  int64_t sums[Own::outputs];
#pragma unroll
  for (int i = 0; i < Own::outputs; ++i) sums[i] = patch.sum(i, scaling.start);
  int samples[Own::outputs];
  scaling.finish(sums, -scaling.doubt, samples);
  const auto columns = static_cast<int>(lesser<int64_t>(out.row_samples() - corner.x, patch_bytes));
  const auto rows = static_cast<int>(out.height - corner.y);
  on_bits_of(scaling.type, [&]<class Out>(Out) {
    const int2 first = Own::place_of(lane_rank(), 0);
    Out* upper = out.row<Out>(corner.y + first.y) + corner.x + first.x;
    Out* lower = reinterpret_cast<Out*>(reinterpret_cast<std::byte*>(upper) + out.pitch);
#pragma unroll
    for (int i = 0; i < Own::outputs; i += Own::per_word) {
      const auto [x, y] = Own::place_of(0, i);
      if (first.y + y < rows)
        store_run<Out, Own::per_word>((y == 0 ? upper : lower) + x, samples + i, columns - first.x - x);
    }
  });
  if (scaling.doubt == 0) return;

  int others[Own::outputs];
  scaling.finish(sums, scaling.doubt, others);
  unsigned doubts = 0;
#pragma unroll
  for (int i = 0; i < Own::outputs; ++i) doubts |= samples[i] != others[i] ? 1U << i : 0;
  for_each_doubt_in_warp(doubts, [&](int lane, int bit) {
    const auto [x, y] = Own::place_of(lane, bit);
    if (x >= columns || y >= rows) return;
    const double value = redo_in_warp<Types<Type::u8, Type::u16, Type::s16>>(products.carried, tiling,
                                                                             corner.x + x, corner.y + y);
    if (lane == lane_rank())
      FilterEnd(products.carried.problem).store(value, value, out, corner.x + x, corner.y + y);
  });
}

template <class Bits, int planes>
__global__ void PIXELPROOF_BOUNDS(threads, 4)
    filter_words(const __grid_constant__ Products products, const __grid_constant__ Tiling tiling) {
  constexpr int bytes = sizeof(Bits);
  const FilterProblem& problem = products.carried.problem;
  const Window window = problem.window.common.window;
  const Plane in = problem.in.plane(tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  const ColumnWords staged = products.staged;
  tiling.for_each(out.row_samples(), out.height, [&](Tile tile) {
    const auto width = static_cast<int>(lesser<int64_t>(tile_bytes, (out.row_samples() - tile.x) * bytes));
    const auto rows = static_cast<int>(lesser<int64_t>(tiling.height(), out.height - tile.y));
    const int across = ceil_div(width, patch_bytes);
    const int down = ceil_div(rows, patch_rows);
    const int after = (window.width - 1 - window.anchor_x) * in.channels * bytes;
    __syncthreads();  // The last tile may still be in use.
    staged.stage<Bits, threads>(problem.in, in, problem.border, {tile.x * bytes, tile.y - window.anchor_y},
                                (staged.lead + width + after + 3) & -4,
                                quads_under(down * patch_rows, window.height));
    __syncthreads();
#pragma unroll 1
    for (int x = 0, y = warp_rank(); y < down && x < across;
         ++x == across ? x = 0, y += threads / warp_size : 0) {
      const Patch<Bits, planes> patch(products,
                                      dynamic_shared<unsigned>() + 2 * y * staged.pitch + x * patch_bytes);
      finish(products, tiling, patch, out, {tile.x + x * patch_bytes / bytes, tile.y + y * patch_rows});
    }
  });
}

struct Word {
  int column, quad;
  unsigned place;
};

/// The words that meet a weight. Four in turn are read at once, and are in different banks if their places
/// differ modulo 4.
std::vector<Word> words_of(const FilterProblem& problem, const WideWeights& weights, ColumnWords staged) {
  const Window window = problem.on_host->window;
  const int pixel = problem.in.plane_channels() * size_of(problem.in.type);
  std::vector<Word> by_bank[4];
  std::size_t count = 0;
  for (int quad = 0; quad < quads_under(patch_rows, window.height); ++quad) {
    for (int i = 0; i < window.width; ++i) {
      bool is_met = count == 0 && i + 1 == window.width && quad + 1 == quads_under(patch_rows, window.height);
      for (int j = greater(4 * quad - patch_rows + 1, 0); j < lesser(4 * quad + 4, window.height); ++j)
        is_met = is_met || weights.whole[j * window.width + i] != 0;
      const unsigned place = quad * staged.pitch + staged.lead + (i - window.anchor_x) * pixel;
      if (is_met) by_bank[place % 4].push_back({i, quad, place}), ++count;
    }
  }
  std::vector<Word> words;
  for (std::size_t round = 0; words.size() < count; ++round) {
    for (const std::vector<Word>& some : by_bank) {
      if (round < some.size()) words.push_back(some[round]);
    }
  }
  return words;
}

std::vector<uint2> table_of(const std::vector<Word>& words, const WideWeights& weights, Window window,
                            int planes) {
  const std::size_t steps = ceil_div(words.size(), words_per_step);
  std::vector<uint2> table(steps * (planes + 1) * warp_size);
  for (std::size_t index = 0; index < steps * words_per_step; ++index) {
    const auto entry = [&](int part, int row) -> unsigned& {
      uint2& pair = table[(index / words_per_step * (planes + 1) + part) * warp_size + row * 4 + index % 4];
      return index % words_per_step < 4 ? pair.x : pair.y;
    };
    const Word word = words[lesser(index, words.size() - 1)];
    for (int row = 0; row < patch_rows; ++row) entry(0, row) = word.place;
    if (index >= words.size()) continue;
    // Each row further down meets the digits one byte later.
    unsigned digits[WideWeights::most_planes] = {};
    for (int row = -3; row < patch_rows; ++row) {
      const int j = 4 * word.quad - row;
      const int64_t weight = j >= 0 && j < window.height ? weights.whole[j * window.width + word.column] : 0;
      constexpr uint64_t halves = 0x8080808080;
      const uint64_t signed_bytes = (weight + halves) ^ halves;
      for (int plane = 0; plane < planes; ++plane) {
        digits[plane] = digits[plane] << 8 | (signed_bytes >> 8 * plane & 0xff);
        if (row >= 0) entry(plane + 1, row) = digits[plane];
      }
    }
  }
  return table;
}

ColumnWords staging_of(const FilterProblem& problem) {
  const Window window = problem.on_host->window;
  const int pixel = problem.in.plane_channels() * size_of(problem.in.type);
  const int lead = ceil_div(window.anchor_x * pixel, 4) * 4;
  return {ceil_div(lead + tile_bytes + (window.width - 1 - window.anchor_x) * pixel, 4) * 4 + 1, lead};
}

std::size_t shared_bytes(const FilterProblem& problem) {
  return quads_under(tile_rows, problem.on_host->window.height) * staging_of(problem).pitch *
         sizeof(unsigned);
}

template <int planes, int... more>
void run_with(const FilterProblem& problem, const WideWeights& weights, Context& context) {
  if constexpr (sizeof...(more) > 0) {
    if (weights.planes > planes) return run_with<more...>(problem, weights, context);
  }
  const Window window = problem.on_host->window;
  const int bytes = size_of(problem.in.type);
  const ColumnWords staged = staging_of(problem);
  const std::vector<Word> words = words_of(problem, weights, staged);
  const Tiling tiling = Tiling::of_samples(problem.out, tile_bytes / bytes, tile_rows);
  launch(context, {tiling.blocks(), threads, shared_bytes(problem)},
         bytes == 1 ? filter_words<uint8_t, planes> : filter_words<std::uint16_t, planes>,
         Products{{problem, context},
                  weights.scaling,
                  staged,
                  static_cast<int>(ceil_div(words.size(), words_per_step)),
                  context.upload<uint2>(table_of(words, weights, window, planes))},
         tiling);
}

const Registration tensor_exact(Variant<FilterProblem>{
    .info =
        {.name = "tensor-exact",
         .idea = "Weights as up to five planes of bytes, summed with no rounding on the int8 tensor cores; "
                 "zeros are skipped.",
         .inputs = "u8, u16 or s16, to integers or f32, with one set of host weights of up to 63 a side that "
                   "five bytes hold, or for integers nearly; for f32, a divisor that is a power of two",
         // Outputs past the image are summed from unstaged bytes, and dropped, doubtful or not.
         .meant = {"uninitialised tensor_exact.cu"},
         .takes = {"separable"}},
    .accepts =
        [](const FilterProblem& problem) {
          return WideWeights::of(problem) && shared_bytes(problem) <= most_shared_bytes();
        },
    .run = [](const FilterProblem& problem,
              Context& context) { run_with<2, 4, 5>(problem, *WideWeights::of(problem), context); },
});

}  // namespace
}  // namespace pixelproof::tensor_exact_filter
