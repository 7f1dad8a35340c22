// The walk of streaming.cuh in `f32`, from bytes to bytes.
#include "variants/resize/byte_finish.cuh"
#include "variants/resize/streaming.cuh"

namespace pixelproof::streaming_float_resize {
namespace {

using Walk = Streaming<float>;
constexpr int team = 8;
constexpr double lift = 0x1p64;  ///< Whole weights are below 2^48.

/// Eight lanes sum one output in doubles, each down its own columns, and the first says whether that settled
/// it.
__device__ bool settle(const Resizing& resizing, const Plane& in, OutputPlace place) {
  const ImagePlan& plan = resizing.plan(place.image);
  const Taps<int> across = plan.x.taps(place.x);
  const Taps<int> down = plan.y.taps(place.y);
  const int own = lane_rank() % team;
  const unsigned lanes = 0xffU << (lane_rank() - own);
  // The window has long left the cache. This way, its rows return together.
#pragma unroll 1
  for (int y = down.first + own; y <= down.last; y += team) {
    const uint8_t* row = in.row<uint8_t>(plan.y.clamped(y));
#pragma unroll 1
    for (int x = across.first; x < across.last + team; x += team)
      prefetch(row + plan.x.clamped(x) * in.channels);
  }
  double sum = 0;
  double width = 0;
  double height = 0;
#pragma unroll 1
  for (int top = down.first; top <= down.last; top += team) {
    const double own_weight = top + own <= down.last ? plan.y.weight(down, top + own) : 0;
    double weights[team];
#pragma unroll
    for (int j = 0; j < team; ++j) height += weights[j] = __shfl_sync(lanes, own_weight, j, team);
    width = 0;
#pragma unroll 1
    for (int i = across.first + own; i <= across.last; i += team) {
      const int sample = plan.x.clamped(i) * in.channels + place.channel - in.first_channel;
      double column = 0;
#pragma unroll
      for (int j = 0; j < team; ++j)
        column = fma(weights[j], double{1} * in.row<uint8_t>(plan.y.clamped(top + j))[sample], column);
      const double weight = plan.x.weight(across, i);
      sum = fma(weight, column, sum), width += weight;
    }
  }
#pragma unroll
  for (int distance = 1; distance < team; distance *= 2)
    sum += __shfl_xor_sync(lanes, sum, distance), width += __shfl_xor_sync(lanes, width, distance);
  // A sum rounds once for each tap that a lane has, in either direction.
  const double more =
      ceil_div(across.last - across.first + 1, team) * ceil_div(down.last - down.first + 1, team);
  const double error = plan.error_of_whole_mean(8, false) * (1 + more / static_cast<double>(plan.taps));
  return own != 0 ||
         resizing.store_if_sure({sum, width * height, 1 / (width * height), error}, place.channel,
                                resizing.picture(place.image).at(place.x, place.y, place.channel));
}

__device__ __attribute__((noinline)) void redo(const Resizing& resizing, int plane, PictureTile tile,
                                               Doubts doubts) {
  const Plane in = resizing.problem.in.plane(plane);
  doubts.for_each<team>(tile.width * in.channels, [&](bool has_one, int row, int sample) {
    const OutputPlace place = tile.place(in, row, sample);
    resample_in_turn(resizing, has_one && !settle(resizing, in, place), place);
  });
}

template <int active>
__global__ void PIXELPROOF_BOUNDS(Walk::threads, 4)
    resize_streaming(const __grid_constant__ Resizing resizing, Tiling tiling, int fours, ByteFinish finish) {
  const Plane in = resizing.problem.in.plane(tiling.plane());
  const Plane out = resizing.problem.out.plane(tiling.plane());
  const ImagePlan& plan = resizing.plan(in.image);
  tiling.for_each(out.width, out.height, [&](Tile corner) {
    const PictureTile tile(plan, tiling, corner);
    if (tile.is_empty()) return;
    const Doubts doubts;
    uint8_t* to =
        out.row<uint8_t>(plan.picture.top + tile.top) + int64_t{plan.picture.left + tile.left} * in.channels;
    const auto emit = [&](int y, int pixel, int channel, float sum, bool /*columns_are_zero*/,
                          const TableEntry& across, const TableEntry& down) {
      const int sample = pixel * in.channels + channel;
      float sums[] = {sum * static_cast<float>(across.reciprocal * down.reciprocal * (weight_lift / lift))};
      int results[1];
      finish.round(sums, results, [&](int /*i*/) { Doubts::add(y, sample); });
      to[y * out.pitch + sample] = clamp_from_zero(results[0], 255);
    };
    Walk::walk<active>(in, plan, tile, fours, lift, emit);
    redo(resizing, tiling.plane(), tile, doubts);
  });
}

void run(const ResizeProblem& problem, Context& context) {
  const std::vector<ImagePlan> plans = plans_of(problem);
  const Walk walk(problem, plans);
  int64_t rows = 0;
  for (const ImagePlan& plan : plans) rows = greater(rows, plan.y.most_taps());
  // Besides the sums: both weights, the joining of four sums, the scale, and the multiply by it.
  walk.launch_on(context, problem, plans,
                 problem.filter == ResizeFilter::cubic ? resize_streaming<4> : resize_streaming<2>,
                 ByteFinish(problem, plans, rows + walk.fours + 6));
}

const Registration streaming_float(Variant<ResizeProblem>{
    .info = {.name = "streaming-float",
             .idea = "Each byte is read once, into checked f32 sums of the output rows that it lies under.",
             .inputs = "u8 to u8 in one layout, not normalised, whose height does not grow, with up to 192 "
                       "taps and sides below 32,768",
             .aim = {{"to", ""}, {"mean", ""}, {"std", ""}}},
    .accepts =
        [](const ResizeProblem& problem) {
          return resamples_bytes(problem) && Walk(problem, plans_of(problem)).fits;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::streaming_float_resize
