// The steps of labeling by runs. A thread has one word of 32 pixels, and a block a tile of 8 x 32 words.
//
//     thread 0                  thread 1
//     ..111....1111.......111 | 1111.....11....     runs join across words,
//     ....1111111........11.. | ........1111...     and to those that they touch above
//     thread 8                  thread 9
//
// The input is read once, the output is written once, and all between them stays in the L2 cache.
#pragma once

#include "runtime/chained_launch.cuh"
#include "variants/label/runs.cuh"
#include "variants/label/union_find.cuh"

namespace pixelproof::run_steps {

constexpr int threads = 256;
constexpr int wide = 8;    ///< Words across a tile.
constexpr int narrow = 2;  ///< Likewise, for masks that are no wider.

/// One spare, so that neighbours fall in different banks.
template <bool of_classes>
constexpr int slots_per_word = runs_per_word<of_classes> + 1;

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
  [[nodiscard]] __device__ int word(int across, Tile tile) const {
    return (static_cast<int>(tile.y) + y) * across + static_cast<int>(tile.x) / word_bits + x;
  }
};

/// Calls `visit(run, start, length)` for each of the word's runs, with the warp together.
template <class Visit>
__device__ void for_each_run(RunWord word, Visit visit) {
  unsigned starts = word.starts;
  unsigned ends = word.ends();
  int run = 0;
  repeat_together([&] { return starts != 0; },
                  [&] {
                    const int start = __ffs(static_cast<int>(starts)) - 1;
                    visit(run++, start, __ffs(static_cast<int>(ends)) - start);
                    starts &= starts - 1;
                    ends &= ends - 1;
                  });
}

inline bool is_narrow(const Tiling& tiles) { return tiles.width() == narrow * word_bits; }

/// 1. Pack the bits, and unite within each tile.
void unite_in_tiles(const LabelProblem& problem, const Tiling& tiles, const Runs& runs, Context& context);
/// 2. Unite across the seams, and then each slice of a tall image with the one before.
void unite_across_seams(const LabelProblem& problem, const Tiling& tiles, const Runs& runs, Context& context);
void unite_across_slices(const LabelProblem& problem, const Runs& runs, Context& context);
/// 3. Number the roots in raster order, write the labels, and add up their stats.
void write_labels(const LabelProblem& problem, const Tiling& tiles, const Runs& runs, Context& context);

/// All of them, as a variant's `run`.
void label_by_runs(const LabelProblem& problem, Context& context);

}  // namespace pixelproof::run_steps
