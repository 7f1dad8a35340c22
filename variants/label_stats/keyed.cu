// From labels to keys, and from tallies to rows.
#include "runtime/chained_launch.cuh"
#include "variants/label_stats/keyed.cuh"
#include "variants/label_stats/packing.cuh"

namespace pixelproof {
namespace {

__global__ void clear_tallies(StatsRows table) {
  follow_earlier_kernels();
  table.memory().clear(lesser(*table.count, table.capacity));
}

/// The tallies are the table's own rows, unless the slots are direct.
template <class Row>
__global__ void finish_tallies(const __grid_constant__ Keyed keyed, StatsRows direct) {
  follow_earlier_kernels();
  const LabelSlots& slots = keyed.slots;
  const StatsRows& table = keyed.tallies;
  const bool is_direct = slots.is_used() && !slots.is_ranked();
  const StatsRows tallies = is_direct ? direct : table;
  const int64_t count = pack_rows(
      slots.is_used() ? slots.in_use() : lesser(*table.count, table.capacity),
      is_direct ? slots.block_counts() : nullptr, static_cast<Row*>(table.first), table.capacity,
      [&](int64_t slot) { return tallies.tally(slot).area != 0; },
      [&](int64_t slot) {
        const Tally tally = tallies.tally(slot);
        const Batch& labels = keyed.keys.batch;
        const int image = keyed.keys.owner_of(static_cast<int>(tally.image));
        const unsigned label = is_direct ? static_cast<unsigned>(slot - int64_t{image} * slots.stride()) + 1
                                         : label_of(tally, labels, keyed.keys.is_volume);
        if constexpr (std::is_same_v<Row, VolumeStats>) {
          return volume_row_of(tally, label, labels);
        } else {
          return row_of(tally, image, label, labels.image(image).width);
        }
      });
  if (count >= 0 && slots.is_used())
    publish_count(table, is_direct ? count : slots.ranked_labels(), keyed.keys.flag);
}

int64_t most_rows(const Keyed& keyed) { return lesser(keyed.tallies.capacity, keyed.keys.batch.pixels); }

void finish_rows(const Keyed& keyed, const StatsRows& direct, Context& context) {
  launch_chained(context, packing_grid(context, greater(most_rows(keyed), direct.capacity)),
                 keyed.tallies.of_volume ? finish_tallies<VolumeStats> : finish_tallies<ComponentStats>,
                 keyed, direct);
}

}  // namespace

void clear_rows(const Keyed& keyed, Context& context) {
  launch_chained(context, chunk_grid(context, 2 * most_rows(keyed)), clear_tallies, keyed.tallies);
}

void finish_rows(const Keyed& keyed, Context& context) { finish_rows(keyed, {}, context); }

void run_stats(const LabelStatsProblem& problem, Context& context, AddKeys add) {
  const StatsRows table = StatsRows::of(problem);
  Keyed keyed{{problem.labels, problem.largest_label, problem.flag, table.of_volume}, table};
  keyed.slots = LabelSlots(keyed.keys, table.capacity, context);
  const StatsRows direct{context.scratch<Tally>(keyed.slots.most_direct()), keyed.slots.most_direct()};
  keyed.slots.add_up(keyed.keys, direct.memory(), table.memory(), context, [&](const LabelSlots& slots) {
    add({.keys = keyed.keys, .tallies = slots.is_second_pass() ? table : direct, .slots = slots}, context);
  });
  finish_rows(keyed, direct, context);
}

}  // namespace pixelproof
