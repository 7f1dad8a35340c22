// What any way of labeling needs around it: volumes as tall images, and the dropping of small components.
#include "variants/common/groups.cuh"
#include "variants/label/numbering.cuh"

namespace pixelproof {
namespace whole_label {
namespace {

constexpr int group = 4;
constexpr int rows_per_thread = 32;
using Labels = Group<int, group>;

/// There is a place for each pixel, and so for each label.
__device__ int* places_of(int* all, const Plane& labels) { return all + labels.samples_before; }

/// Calls `visit(address, present)` down this thread's strip of four pixels.
template <class Visit>
__device__ void for_each_group(const Plane& labels, const Tiling& tiling, Visit visit) {
  tiling.for_each(labels.width, labels.height, [&](Tile tile) {
    const int across = tiling.width() / group;
    const int64_t x = tile.x + thread_rank() % across * group;
    const int64_t top = tile.y + thread_rank() / across * rows_per_thread;
#pragma unroll 4
    for (int64_t y = top; y < lesser<int64_t>(top + rows_per_thread, labels.height) && x < labels.width; ++y)
      visit(labels.row<int>(y) + x, static_cast<int>(lesser<int64_t>(labels.width - x, group)));
  });
}

/// A thread stops adding to a label that it knows to be large enough, which spares the largest a queue.
__global__ void add_areas(LabelProblem problem, Tiling tiling, int* all_areas) {
  const Plane labels = problem.out.plane(tiling.plane());
  int* areas = places_of(all_areas, labels);
  int held = 0;
  int count = 0;
  int large = 0;
  const auto hold = [&](int label) {
    if (held != 0 && atomicAdd(&areas[held - 1], count) + count >= problem.min_area) large = held;
    held = label, count = 0;
  };
  for_each_group(labels, tiling, [&](const int* address, int present) {
    const Labels four = Labels::load(address, present);
#pragma unroll
    for (int i = 0; i < group; ++i) {
      if (four[i] == 0 || four[i] == large) continue;
      if (four[i] != held) hold(four[i]);
      ++count;
    }
  });
  hold(0);
}

/// Each area becomes the label's new number within its chunk, or 0.
__global__ void count_kept(LabelProblem problem, Tiling tiling, int* all_areas, RootCounts kept) {
  const Plane labels = problem.out.plane(tiling.plane());
  int* areas = places_of(all_areas, labels);
  const int pixels = labels.width * labels.height;
  tiling.for_each(pixels, 1, [&](Tile chunk) {
    const int64_t own = chunk.x + thread_rank();
    const int area = own < pixels ? areas[own] : 0;
    const BlockSum<int> sum = block_sum(area >= problem.min_area ? 1 : 0);
    if (area != 0) areas[own] = area >= problem.min_area ? sum.before + 1 : 0;
    if (thread_rank() == 0) kept.of(labels)[chunk.x / chunk_items] = sum.total;
  });
}

__global__ void renumber(LabelProblem problem, Tiling tiling, int* all_numbers, RootCounts kept) {
  const Plane labels = problem.out.plane(tiling.plane());
  const int* numbers = places_of(all_numbers, labels);
  const int64_t* starts = kept.of(labels);
  for_each_group(labels, tiling, [&](int* address, int present) {
    const Labels old = Labels::load(address, present);
    Labels four;
#pragma unroll
    for (int i = 0; i < group; ++i) {
      const int number = old[i] == 0 ? 0 : numbers[old[i] - 1];
      four.set(i,
               number == 0 ? 0 : number + static_cast<int>(starts[(old[i] - 1) / chunk_items] - starts[0]));
    }
    four.store(address, present);
  });
}

void drop_small(const LabelProblem& problem, Context& context) {
  const Batch& labels = problem.out;
  const auto pixels_of = [](const ImageRecord& image) { return int64_t{image.width} * image.height; };
  int* areas = context.scratch<int>(labels.pixels);
  context.fill(areas, 0, labels.pixels * sizeof(int));
  const RootCounts kept(context, labels, ceil_div(pixels_of(labels.first), chunk_items), chunk_items, 1);
  const int across = fitting_width(ceil_div(labels.widest, group), warp_size);
  const Tiling strips = Tiling::of_pixels(labels, across * group, usual_threads / across * rows_per_thread);
  const Tiling chunks = Tiling::of_items(labels, chunk_items, pixels_of);
  launch(context, {strips.blocks(), usual_threads}, add_areas, problem, strips, areas);
  launch(context, chunks.thread_per_element(), count_kept, problem, chunks, areas, kept);
  start_labels(problem, kept, context);
  launch(context, {strips.blocks(), usual_threads}, renumber, problem, strips, areas, kept);
  add_stats(problem, kept, context);
}

/// Rows are copied as bytes.
__global__ void copy_slices(Batch from, Batch to, GroupTiling<vector_bytes, 2> tiling) {
  const Plane in = from.plane(tiling.plane());
  const Plane out = to.plane(tiling.plane());
  const int64_t bytes = int64_t{in.width} * size_of(from.type);
  using Bytes = Group<uint8_t, vector_bytes>;
  tiling.for_each_group(
      bytes, in.height,
      [&](int64_t x, int y, int present) {
        const uint8_t* address = in.row<uint8_t>(y) + x;
        return x > 0 && x + 2 * vector_bytes <= bytes ? __builtin_bit_cast(Bytes, load_unaligned(address))
                                                      : Bytes::load(address, present);
      },
      [&](int64_t x, int y, int present, const Bytes& loaded) {
        loaded.store(out.row<uint8_t>(y) + x, present);
      });
}

void copy_if_apart(const Batch& from, const Batch& to, Context& context) {
  if (from.first.data == to.first.data) return;
  const GroupTiling<vector_bytes, 2> tiling(from, from.images, size_of(from.type));
  launch(context, tiling.shape(), copy_slices, from, to, tiling);
}

/// The slices themselves, if all their rows are evenly spaced; otherwise room for such slices.
Batch evenly_spaced(Batch slices, Context& context) {
  if (slices.images == 1 || slices.image_pitch == slices.first.row_pitch * slices.tallest) return slices;
  slices.first.row_pitch =
      ceil_div<int64_t>(int64_t{slices.widest} * size_of(slices.type), vector_bytes) * vector_bytes;
  slices.image_pitch = slices.first.row_pitch * slices.tallest;
  slices.first.data = context.scratch<std::byte>(slices.image_pitch * slices.images);
  slices.alignment = vector_bytes;
  return slices;
}

Batch as_one_image(Batch slices) {
  slices.tallest = slices.first.height *= std::exchange(slices.images, 1);
  return slices;
}

}  // namespace
}  // namespace whole_label

void run_whole(const LabelProblem& problem, Context& context,
               void (*label_images)(const LabelProblem&, Context&), bool drops_small) {
  using namespace whole_label;
  const auto label_and_drop = [&](const LabelProblem& images) {
    if (images.min_area <= 1 || drops_small) return label_images(images, context);
    LabelProblem all = images;
    all.counts = nullptr, all.stats = {}, all.volume_stats = {};
    label_images(all, context);
    drop_small(images, context);
  };
  if (problem.depth == 0) return label_and_drop(problem);
  const Batch in = evenly_spaced(problem.in, context);
  const Batch out = evenly_spaced(problem.out, context);
  copy_if_apart(problem.in, in, context);
  LabelProblem tall = problem;
  tall.in = as_one_image(in), tall.out = as_one_image(out);
  label_and_drop(tall);
  copy_if_apart(out, problem.out, context);
  if (problem.volume_stats.count == nullptr) return;
  const Keyed keyed{{problem.out, ~0U, nullptr, true}, StatsRows::of(problem)};
  clear_rows(keyed, context);
  add_by_block_table(keyed, context);
  finish_rows(keyed, context);
}

}  // namespace pixelproof
