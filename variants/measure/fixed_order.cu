// Repeatable, but still rounded. Labels whose boxes overlap each read all of theirs.
#include "variants/measure/accumulators.cuh"

namespace pixelproof::fixed_order_measure {
namespace {

using Sums = PlainSums<float>;
constexpr int most_slices = 64;

/// A label's box is cut into slices, by its area alone.
struct Boxed {
  [[nodiscard]] __device__ int64_t width() const { return right - ~not_left + 1; }
  [[nodiscard]] __device__ int64_t area() const { return width() * (bottom - ~not_top + 1); }
  [[nodiscard]] __device__ int64_t slice_area() const {
    return greater<int64_t>(ceil_div<int64_t>(area(), most_slices), 4096);
  }

  __device__ static void add(const Measuring& measuring, const LabelledSample& sample, int64_t x, int64_t y) {
    const unsigned alike = __match_any_sync(__activemask(), sample.label);
    const auto most = [&](int64_t own) { return greatest_among(alike, static_cast<unsigned>(own)); };
    const Extremes extremes{static_cast<unsigned>(__popc(alike)), most(~sample.order), most(sample.order)};
    const unsigned sides[] = {most(~x), most(x), most(~y), most(y)};
    if (lane_rank() != __ffs(static_cast<int>(alike)) - 1) return;
    if (Accumulator* own = measuring.open(sample.image, sample.label, sample.channel, extremes)) {
      auto& box = own->sums<Boxed>();
      atomicMax(&box.not_left, sides[0]), atomicMax(&box.right, sides[1]);
      atomicMax(&box.not_top, sides[2]), atomicMax(&box.bottom, sides[3]);
    }
  }

  __device__ static void sums(Measurement& row, Accumulator& own, const MeasureProblem& problem) {
    Sums total{};
    const auto& box = own.sums<Boxed>();
    for (int slice = 0; slice * box.slice_area() < box.area(); ++slice)
      total = {total.sum + box.slices[slice].sum, total.squares + box.slices[slice].squares};
    total.fill(row, problem.variance);
  }

  unsigned not_left, right, not_top, bottom;
  Sums slices[most_slices];
};

/// A block is one warp, whose lanes take a slice's pixels in turn and then add up in a tree.
__global__ void add_slices(const __grid_constant__ Measuring measuring) {
  const int64_t count = measuring.accumulators();
  const auto sharing = lesser<int64_t>(gridDim.x / greater<int64_t>(count, 1) + 1, most_slices);
  for (int64_t task = blockIdx.x; task < count * sharing; task += gridDim.x) {
    Accumulator& own = measuring.accumulator(task / sharing);
    auto& box = own.sums<Boxed>();
    const Region region = measuring.region_of(task / sharing);
    const auto channel = static_cast<int>(task / sharing % measuring.problem.in.channels);
    const auto width = static_cast<unsigned>(box.width());
    for (int64_t slice = task % sharing; own.extremes.count != 0 && slice * box.slice_area() < box.area();
         slice += sharing) {
      Sums sums{};
      const auto end = static_cast<unsigned>(lesser((slice + 1) * box.slice_area(), box.area()));
      for (unsigned pixel = slice * box.slice_area() + lane_rank(); pixel < end; pixel += warp_size) {
        const LabelledSample sample(measuring, region.image, channel, ~box.not_left + pixel % width,
                                    ~box.not_top + pixel / width);
        const Sums more = Sums::of(sample.label == region.label ? sample.value : 0);
        sums = {sums.sum + more.sum, sums.squares + more.squares};
      }
      for (int distance = warp_size / 2; distance > 0; distance /= 2)
        sums = {sums.sum + __shfl_xor_sync(all_lanes, sums.sum, distance),
                sums.squares + __shfl_xor_sync(all_lanes, sums.squares, distance)};
      if (lane_rank() == 0) box.slices[slice] = sums;
    }
  }
}

void run(const MeasureProblem& problem, Context& context) {
  const Measuring measuring(problem, sizeof(Boxed), context);
  add_each<Boxed>(measuring, context);
  const auto blocks =
      lesser<int64_t>(problem.in.pixels * problem.in.channels / 256 + 1, 32 * context.multiprocessors());
  launch(context, {static_cast<unsigned>(blocks), warp_size}, add_slices, measuring);
  measuring.finish<Boxed>(context);
}

const Registration registered(Variant<MeasureProblem>{
    .info = {.name = "fixed-order",
             .idea = "Each label's box is summed in f32, in an order that depends on the box alone.",
             .accuracy = Accuracy::bounded,
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::fixed_order_measure
