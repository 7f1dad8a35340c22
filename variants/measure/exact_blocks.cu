// Samples go into registers, one label at a time; into the block's shared memory, when the label changes or a
// sum would round; and into global atomics, about once for each label of a tile.
#include "variants/common/cropped.cuh"
#include "variants/label_stats/patches.cuh"
#include "variants/measure/held_sums.cuh"

namespace pixelproof::exact_blocks_measure {
namespace {

/// Of a tensor with one row: so many rows of `width`, cut from it from pixel `first` on.
Batch folded(Batch batch, int first, int width, int rows) {
  batch = cropped(batch, first, 0, width, rows);
  batch.first.row_pitch = int64_t{width} * batch.plane_channels() * size_of(batch.type);
  return batch;
}

/// Places do not matter, so a very narrow or low image is cut into rows that fill patches, and what is left.
void add_reshaped(Measuring measuring, Context& context) {
  constexpr int width = 128;
  Batch in = measuring.problem.in;
  Batch labels = measuring.problem.has_labels ? measuring.problem.labels : in;
  if (in.widest < patch_pixels || in.tallest < patch_pixels) join_rows(in, labels);
  const int rows = in.widest / width;
  const auto add_patches = in.type == Type::u8 && in.channels > 1 ? add_bytes_by_patches : add_by_patches;
  if (in.tallest > 1 || rows < patch_side || in.ragged != nullptr || labels.ragged != nullptr)
    return add_patches(measuring, context);
  const auto add = [&](auto... part) {
    measuring.problem.in = folded(in, part...), measuring.problem.labels = folded(labels, part...);
    add_patches(measuring, context);
  };
  add(0, width, rows);
  if (in.widest % width != 0) add(rows * width, in.widest % width, 1);
}

void run(const MeasureProblem& problem, Context& context) {
  const bool is_whole = !problem.has_labels && has_long_rows(problem.in);
  const Measuring measuring(problem, LimbLayout(problem).bytes(), context);
  measuring.add_up(context, [&](const Measuring& pass) {
    is_whole ? add_whole_planes(pass, context) : add_reshaped(pass, context);
  });
  measuring.finish<Limbs>(context);
}

const Registration registered(Variant<MeasureProblem>{
    .info = {.name = "exact-blocks",
             .idea =
                 "Integers, or doubles that are checked never to round; then a block's table of integers, "
                 "and last the label's own.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::exact_blocks_measure
