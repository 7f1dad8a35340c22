// A thread walks down a strip four pixels wide. While it meets just one label, nothing leaves its registers.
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

__device__ void add_group(const Keyed& keyed, BlockTable& table, const Keys& keys, unsigned x, unsigned y) {
  unsigned rest = 0;
#pragma unroll
  for (int i = 0; i < group; ++i) rest |= keys[i] != 0 ? 1U << i : 0;
  while (rest != 0) {
    const int first = __ffs(static_cast<int>(rest)) - 1;
    unsigned key = keys[0];
    unsigned alike = 0;
#pragma unroll
    for (int i = 1; i < group; ++i) key = first == i ? keys[i] : key;
#pragma unroll
    for (int i = 0; i < group; ++i) alike |= keys[i] == key ? 1U << i : 0;
    rest &= ~alike;
    if (keyed.checked(key) == 0) continue;
    const unsigned area = __popc(alike);
    const auto offsets = static_cast<unsigned>(0x6655443333221100 >> 4 * alike & 0xf);  // The sum of each set's places.
    table.add(key, {area, area * x + offsets, area * y, x + first, x + 31 - __clz(alike), y, y << 16 | (x + first)});
  }
}

__global__ void __launch_bounds__(usual_threads, 4) add_blocks(Keyed keyed, Tiling tiling) {
  const Plane keys = keyed.keys.plane(tiling.plane());
  const int x = lane_rank() * group;
  const int rows_per_warp = tiling.height() / warps;
  tiling.for_each(keys.width, keys.height, [&](Tile tile) {
    BlockTable table(keyed.tallies_of(keys), tile);
    const auto present = static_cast<int>(lesser<int64_t>(keys.width - tile.x - x, group));
    const auto end = static_cast<int>(lesser<int64_t>((warp_rank() + 1) * rows_per_warp, keys.height - tile.y));
    for (int y = warp_rank() * rows_per_warp; y < end && present > 0; y += rows_in_flight) {
      Keys rows[rows_in_flight];
#pragma unroll
      for (int i = 0; i < rows_in_flight; ++i) {
        if (y + i < end) rows[i] = Keys::load(keys.row<unsigned>(tile.y + y + i) + tile.x + x, present);
      }
#pragma unroll
      for (int i = 0; i < rows_in_flight; ++i) add_group(keyed, table, rows[i], x, y + i);
    }
    table.finish();
  });
}

const Registration block_reduction(Variant<LabelStatsProblem>{
    .info = {.name = "block-reduction", .idea = "Registers, then a block's hash table in shared memory; only what overflows it, and each tile's totals, use global atomics."},
    .priority = [](const LabelStatsProblem&) { return 20; },
    .run = [](const LabelStatsProblem& problem, Context& context) { run_stats(problem, context, add_by_block_table); },
});

}  // namespace

void add_by_block_table(const Keyed& keyed, Context& context) {
  // Taller tiles mean fewer global atomics, as long as there are enough of them.
  const int64_t resident = resident_blocks(context, add_blocks, usual_threads);
  const int height = strip_height(keyed.keys, tile_width, resident, warps * rows_in_flight, 128);
  const Tiling tiling = Tiling::of_pixels(keyed.keys, tile_width, ceil_div(height, warps) * warps);
  launch(context, {tiling.blocks(), usual_threads}, add_blocks, keyed, tiling);
}

}  // namespace pixelproof
