// A block has a tile 128 pixels wide, and each thread walks down a strip of four.
//
//     lane      0         1         2
//     warp 0  | 7 7 7 7 | 7 7 0 9 | 9 9 9 9 | ...     1. one label at a time, in registers
//     warp 1  | 7 7 7 7 | 7 0 0 0 | 9 9 0 0 | ...     2. the block's table, when the label changes
//                                                     3. global atomics, once for each label of the tile
#include "runtime/chained_launch.cuh"
#include "variants/common/groups.cuh"
#include "variants/label_stats/block_table.cuh"
#include "variants/label_stats/keyed.cuh"

namespace pixelproof {
namespace {

constexpr int group = 4;
constexpr int tile_width = warp_size * group;
constexpr int rows_in_flight = 4;
constexpr int warps = usual_threads / warp_size;
using Keys = Group<unsigned, group>;

/// The pixels of one key in a group at (x, y), from a bit for each.
__device__ Part part_of(unsigned alike, unsigned x, unsigned y) {
  const unsigned area = __popc(alike);
  const unsigned first = x + __ffs(static_cast<int>(alike)) - 1;
  const auto places =
      static_cast<unsigned>(0x6655443333221100 >> 4 * alike & 0xf);  // The sum of each set's places.
  return {area, area * x + places, area * y, first, x + 31 - __clz(alike), y, y << 16 | first};
}

__device__ void add_group(const Keyed& keyed, BlockTable<KeyedTallies>& table, Keys keys, unsigned x,
                          unsigned y) {
  while (const unsigned key = greater(greater(keys[0], keys[1]), greater(keys[2], keys[3]))) {
    unsigned alike = 0;
#pragma unroll
    for (int i = 0; i < group; ++i) {
      alike |= keys[i] == key ? 1U << i : 0;
      keys.word(i) = keys[i] == key ? 0 : keys[i];
    }
    if (keyed.keys.checked(key) != 0) table.add(key, part_of(alike, x, y));
  }
}

__global__ void PIXELPROOF_BOUNDS(usual_threads, 4)
    add_blocks(const __grid_constant__ Keyed keyed, Tiling tiling) {
  follow_earlier_kernels();
  const Plane keys = keyed.keys.batch.plane(tiling.plane());
  const int x = lane_rank() * group;
  const int rows_per_warp = tiling.height() / warps;
  tiling.for_each(keys.width, keys.height, [&](Tile tile) {
    BlockTable table(KeyedTallies{keyed, keys}, tile);
    const auto present = static_cast<int>(lesser<int64_t>(keys.width - tile.x - x, group));
    const auto end =
        static_cast<int>(lesser<int64_t>((warp_rank() + 1) * rows_per_warp, keys.height - tile.y));
    const auto address = [&](int y) { return keys.row<unsigned>(tile.y + y) + tile.x + x; };
    int y = warp_rank() * rows_per_warp;
    for (; keyed.keys.batch.alignment == sizeof(Keys) && tile.x + tile_width <= keys.width &&
           y + rows_in_flight <= end;
         y += rows_in_flight) {
      Keys rows[rows_in_flight];
#pragma unroll
      for (int i = 0; i < rows_in_flight; ++i) rows[i] = Keys::load_aligned(address(y + i));
#pragma unroll
      for (int i = 0; i < rows_in_flight; ++i) {
        add_group(keyed, table, rows[i], x, y + i);
        __syncwarp();  // Lanes that part would otherwise stay apart.
      }
    }
    for (; y < end; ++y) {
      add_group(keyed, table, Keys::load(address(y), present), x, y);
      __syncwarp();
    }
    table.finish();
  });
}

const Registration block_reduction(Variant<LabelStatsProblem>{
    .info = {.name = "block-reduction",
             .idea = "Registers, then a block's hash table in shared memory; only what overflows it, and "
                     "each tile's totals, use global atomics.",
             .takes = {"volume"}},
    .run = [](const LabelStatsProblem& problem,
              Context& context) { run_stats(problem, context, add_by_block_table); },
});

}  // namespace

void add_by_block_table(const Keyed& keyed, Context& context) {
  // Taller tiles mean fewer global atomics, as long as there are enough of them, and the block's table holds
  // their labels. The caller's table is the best guess at how many those are.
  const bool is_crowded = keyed.tallies.capacity > keyed.keys.batch.pixels / 64;
  constexpr int step = warps * rows_in_flight;
  const int64_t resident = resident_blocks(context, add_blocks, usual_threads);
  const int height = strip_height(keyed.keys.batch, tile_width, resident, step, is_crowded ? 64 : 128);
  const Tiling tiling = Tiling::of_pixels(keyed.keys.batch, tile_width, ceil_div(height, step) * step);
  launch_chained(context, {tiling.blocks(), usual_threads}, add_blocks, keyed, tiling);
}

}  // namespace pixelproof
