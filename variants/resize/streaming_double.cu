// The walk of streaming.cuh in doubles, from bytes to any type and layout.
#include "variants/resize/streaming.cuh"

namespace pixelproof::streaming_double_resize {
namespace {

using Walk = Streaming<double>;

__device__ __attribute__((noinline)) void redo(const Resizing& resizing, int plane, PictureTile tile,
                                               Doubts doubts) {
  const Plane in = resizing.problem.in.plane(plane);
  doubts.for_each<warp_size>(tile.width * in.channels, [&](bool has_one, int row, int sample) {
    if (has_one) resample(resizing, tile.place(in, row, sample), true);
  });
}

/// A byte's bits, as a double's, are the byte x 2^-1074.
template <int active>
__global__ void PIXELPROOF_BOUNDS(Walk::threads, 2)
    resize_streaming_doubles(const __grid_constant__ Resizing resizing, Tiling tiling, int fours) {
  const Plane in = resizing.problem.in.plane(tiling.plane());
  const ImageRecord whole = resizing.problem.out.image(in.image);
  const ImagePlan& plan = resizing.plan(in.image);
  tiling.for_each(whole.width, whole.height, [&](Tile corner) {
    const PictureTile tile(plan, tiling, corner);
    if (tile.is_empty()) return;
    const Doubts doubts;
    const auto emit = [&](int y, int pixel, int channel, double sum, bool columns_are_zero,
                          const TableEntry& across, const TableEntry& down) {
      const WeightedMean mean{sum * 0x1p194, across.total * down.total, across.reciprocal * down.reciprocal,
                              plan.error_of_whole_mean(8, columns_are_zero)};
      const int own = in.first_channel + channel;
      if (!resizing.store_if_sure(mean, own,
                                  resizing.picture(in.image).at(tile.left + pixel, tile.top + y, own)))
        Doubts::add(y, pixel * in.channels + channel);
    };
    Walk::walk<active>(in, plan, tile, fours, 0x1p880, emit);
    redo(resizing, tiling.plane(), tile, doubts);
  });
}

void run(const ResizeProblem& problem, Context& context) {
  const std::vector<ImagePlan> plans = plans_of(problem);
  Walk(problem, plans)
      .launch_on(
          context, problem, plans,
          problem.filter == ResizeFilter::cubic ? resize_streaming_doubles<4> : resize_streaming_doubles<2>);
}

const Registration streaming_double(Variant<ResizeProblem>{
    .info = {.name = "streaming-double",
             .idea =
                 "Each byte is read once, into doubles, which are then normalised into any type and layout.",
             .inputs = "u8 whose height does not grow, with up to 160 taps and sides below 32,768",
             .takes_f16 = true},
    .accepts = [](const ResizeProblem& problem) { return Walk(problem, plans_of(problem)).fits; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::streaming_double_resize
