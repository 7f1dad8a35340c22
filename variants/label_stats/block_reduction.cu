// Each thread walks down its band of a tile, patch by patch. A label's pixels are added up:
//
//     1. in registers, one label at a time;
//     2. in the block's table, when the label changes;
//     3. by global atomics, once for each label of the tile.
#include <algorithm>

#include "variants/label_stats/block_table.cuh"
#include "variants/label_stats/keyed.cuh"
#include "variants/label_stats/patches.cuh"

namespace pixelproof {
namespace {

constexpr int table_bits = 9;

/// The pixels of one key in a patch at (x, y). One word gathers a bit for each, their sums of x and of y, and
/// their number.
__device__ Part part_of(const Patch& patch, unsigned key, unsigned x, unsigned y) {
  unsigned gathered = 0;
#pragma unroll
  for (unsigned i = 0; i < patch_pixels; ++i) {
    if (patch.labels[i] == key) gathered += 1U << i | i % patch_side << 16 | i / patch_side << 21 | 1U << 26;
  }
  const unsigned pixels = gathered & 0xffff;
  const unsigned area = gathered >> 26;
  const unsigned halves = pixels | pixels >> 8;
  const unsigned columns = (halves | halves >> 4) & 0xf;
  const auto highest = [](unsigned bits) -> unsigned { return 31 - __clz(static_cast<int>(bits)); };
  const unsigned first = highest(pixels & (0 - pixels));
  return {area,
          area * x + (gathered >> 16 & 31),
          area * y + (gathered >> 21 & 31),
          x + highest(columns & (0 - columns)),
          x + highest(columns),
          y + highest(pixels) / patch_side,
          (y + first / patch_side) << 16 | (x + first % patch_side)};
}

__global__ void PIXELPROOF_BOUNDS(usual_threads, 4)
    add_blocks(const __grid_constant__ Keyed keyed, const __grid_constant__ PatchTiling tiling) {
  if (!keyed.slots.start_chained_pass()) return;
  const Plane keys = keyed.keys.batch.plane(tiling.plane());
  const bool is_aligned = keyed.keys.batch.alignment == vector_bytes;
  tiling.for_each(keys.width, keys.height, [&](Tile tile) {
    const Band band = tiling.band(keys.width, keys.height, tile);
    const std::byte* corner =
        keys.data + (tile.y + band.top) * keys.pitch + (tile.x + band.x) * sizeof(unsigned);
    const auto load = [&](int rows) {
      return Patch::load(corner, keys.pitch, band.columns, rows, is_aligned);
    };
    Patch patch = load(band.rows);
    BlockTable<KeyedTallies, table_bits> table(KeyedTallies{keyed, keys}, tile);
    band.for_each_patch([&](int rows_left) {
      for (unsigned key = patch.next_after(0); keyed.keys.checked(key) != 0; key = patch.next_after(key))
        table.add(key, part_of(patch, key, band.x, band.top + band.rows - rows_left));
      corner += patch_side * keys.pitch;
      if (rows_left > patch_side) patch = load(rows_left - patch_side);
    });
    table.finish();
  });
  wait_for_earlier_kernels();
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
  // Larger tiles mean fewer global atomics, as long as the block's table holds their labels. There may be far
  // fewer of those than the caller has room for, and a few classes make long queues, so tiles are never
  // small.
  const Batch& keys = keyed.keys.batch;
  const int64_t labels = lesser(keyed.tallies.capacity, int64_t{keyed.keys.largest} * keys.images) + 1;
  const int64_t pixels =
      std::clamp<int64_t>(keys.pixels / labels << (table_bits - 1), 1 << 15, Part::most_pixels);
  const auto tiling =
      PatchTiling::of(keys, keys.images, 1, resident_blocks(context, add_blocks, usual_threads), pixels);
  launch_chained(context, {tiling.blocks(), usual_threads}, add_blocks, keyed, tiling);
}

}  // namespace pixelproof
