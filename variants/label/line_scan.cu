// In one row or one column, a component is a run, and a pixel's label is the number of runs started so far.
#include "variants/label/forest.cuh"

namespace pixelproof::line_scan_label {
namespace {

constexpr int steps = 8;
constexpr int chunk_pixels = steps * usual_threads;

/// A warp's part of a chunk: `steps` times 32 pixels.
class Stretch {
 public:
  __device__ Stretch(const Mask& mask, const Plane& out, Tile chunk)
      : out_(out), first_(chunk.x + warp_rank() * steps * warp_size + lane_rank()) {
    const auto at = [&](int64_t pixel) { return out.height == 1 ? mask(pixel, 0) : mask(0, pixel); };
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const unsigned own = at(first_ + step * warp_size);
      const unsigned before = at(first_ + step * warp_size - 1);
      foreground_ |= own != 0 ? 1U << step : 0;
      starts_[step] = __ballot_sync(all_lanes, own != 0 && own != before);
      runs_ += __popc(starts_[step]);
    }
  }

  /// The runs that start in the chunk: before this warp's part, and in all. The whole block must call it.
  [[nodiscard]] __device__ BlockSum<int> runs() const {
    return block_sum(lane_rank() == warp_size - 1 ? runs_ : 0);
  }

  __device__ void write(int runs_before) const {
#pragma unroll
    for (int step = 0; step < steps; runs_before += __popc(starts_[step]), ++step) {
      const int64_t pixel = first_ + step * warp_size;
      if (pixel >= int64_t{out_.width} * out_.height) return;
      int* label = out_.height == 1 ? out_.row<int>(0) + pixel : out_.row<int>(pixel);
      *label = (foreground_ >> step & 1) == 0
                   ? 0
                   : runs_before + __popc(starts_[step] << (warp_size - 1 - lane_rank()));
    }
  }

 private:
  const Plane& out_;
  int64_t first_;
  unsigned starts_[steps] = {};
  unsigned foreground_ = 0;
  int runs_ = 0;
};

/// The first pass counts each chunk's runs, and the second writes the labels.
template <bool counted>
__global__ void scan_lines(LabelProblem problem, Tiling tiling, RootCounts counts) {
  const Mask mask(problem, tiling.plane());
  const Plane out = problem.out.plane(tiling.plane());
  int64_t* chunks = counts.of(out);
  tiling.for_each(int64_t{out.width} * out.height, 1, [&](Tile chunk) {
    const Stretch stretch(mask, out, chunk);
    const BlockSum<int> runs = stretch.runs();
    if (counted) stretch.write(static_cast<int>(chunks[chunk.x / chunk_pixels] - chunks[0]) + runs.before);
    if (!counted && thread_rank() == 0) chunks[chunk.x / chunk_pixels] = runs.total;
  });
}

void run(const LabelProblem& problem, Context& context) {
  const auto pixels_of = [](const ImageRecord& image) { return int64_t{image.width} * image.height; };
  const RootCounts counts(context, problem.out, ceil_div(pixels_of(problem.out.first), chunk_pixels),
                          chunk_pixels, 1);
  const Tiling chunks = Tiling::of_items(problem.out, chunk_pixels, pixels_of);
  launch(context, {chunks.blocks(), usual_threads}, scan_lines<false>, problem, chunks, counts);
  start_labels(problem, counts, context);
  launch(context, {chunks.blocks(), usual_threads}, scan_lines<true>, problem, chunks, counts);
  add_stats(problem, counts, context);
}

const Registration line_scan(Variant<LabelProblem>{
    .info = {.name = "line-scan",
             .idea = "In one dimension nothing needs uniting: labels are a prefix sum of the runs' starts.",
             .inputs = "images of one row, or of one column",
             .takes = {"min-area"}},
    .accepts = [](const LabelProblem& problem) { return problem.in.widest == 1 || problem.in.tallest == 1; },
    .run = whole<run>,
});

}  // namespace
}  // namespace pixelproof::line_scan_label
