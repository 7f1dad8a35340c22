// The walk of rolling.cuh in `f32`, from bytes to bytes. A tile with many doubts is redone in doubles.
#include "variants/resize/byte_finish.cuh"
#include "variants/resize/byte_rows.cuh"
#include "variants/resize/parts.cuh"
#include "variants/resize/rolling_double.cuh"

namespace pixelproof::rolling_float_resize {
namespace {

template <int taps, bool lifted>
struct Shares {
  Shares() = default;
  __device__ Shares(const ShortWindow<taps>& window, const Axis& /*axis*/) {
    const double scale = (lifted ? weight_lift : 1) * __drcp_rn(window.total);
#pragma unroll
    for (int tap = 0; tap < taps; ++tap) weights[tap] = static_cast<float>(window.weights[tap] * scale);
  }

  alignas(taps * sizeof(float)) float weights[taps];
};

template <int taps>
__device__ __attribute__((noinline)) void redo_tile(const Resizing& resizing, int plane, PictureTile whole,
                                                    int slot_bytes, const DoubleFinish& finish) {
  const Plane in = resizing.problem.in.plane(plane);
  whole.for_each_part(double_strip(taps, in.channels), tallest_double_strip, [&](const PictureTile& part) {
    const Doubts doubts;
    roll_in_doubles<uint8_t, taps>(resizing, in, resizing.plan(in.image), part, slot_bytes, finish);
    if (Doubts::any()) redo_apart(resizing, plane, part, doubts);
  });
}

template <int taps, int channels>
__device__ void walk(const Resizing& resizing, const BlockWork& work, int slot_bytes,
                     const ByteFinish& finish) {
  constexpr int pixels = lane_pixels(channels);
  constexpr int samples = pixels * channels;
  const PictureTile& tile = work.tile;
  ByteRows<channels> out(resizing, work);
  ByteColumns<Shares<taps, true>, taps, channels, pixels> columns;
  const auto emit = [&](int y, const Shares<taps, false> down) {
    float sums[samples];
#pragma unroll
    for (int i = 0; i < samples; ++i) {
      sums[i] = down.weights[0] * columns.sums[0][i];
#pragma unroll
      for (int tap = 1; tap < taps; ++tap) sums[i] = fmaf(down.weights[tap], columns.sums[tap][i], sums[i]);
    }
    int results[samples];
#pragma unroll 1
    for (unsigned doubts = finish.round(sums, results); doubts != 0; doubts &= doubts - 1) {
      const int sample = out.sample_of(__ffs(static_cast<int>(doubts)) - 1);
      if (sample < tile.width * channels) Doubts::add(y, sample);
    }
    out.template store<taps == 4>(results);
  };
  roll_down<Shares<taps, false>, taps, taps, true>(work.in, work.plan, tile, slot_bytes, columns, emit);
}

template <int taps>
__global__ void PIXELPROOF_BOUNDS(warp_size, taps == 2 ? 20 : 16)
    resize_rolling(const __grid_constant__ Resizing resizing, PictureTiling tiling, int slot_bytes,
                   ByteFinish finish, const __grid_constant__ DoubleFinish in_doubles) {
  const BlockWork work(resizing, tiling);
  const PictureTile& tile = work.tile;
  if (tile.is_empty()) return;
  const Doubts doubts;
  on_channels(work.in.channels,
              [&](auto channels) { walk<taps, channels.value>(resizing, work, slot_bytes, finish); });
  if (!Doubts::any()) return;
  if (!Doubts::overflowed()) return redo_apart<taps>(resizing, tiling.plane(), tile, doubts);
  __syncwarp();  // The next doubts take these ones' place.
  redo_tile<taps>(resizing, tiling.plane(), tile, slot_bytes, in_doubles);
}

bool takes_part(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  return rolling_taps(problem, plans, byte_strip(problem)) != 0;
}

bool accepts(const ResizeProblem& problem) {
  return resamples_bytes(problem) && holds_for_parts(problem, takes_part);
}

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  const int taps = rolling_taps(problem, plans, byte_strip(problem));
  // Each pass rounds its weights, and each of its sums.
  launch_rolling(context, problem, plans, taps == 2 ? resize_rolling<2> : resize_rolling<4>,
                 byte_strip(problem), Doubts::most_rows, ByteFinish(problem, plans, 2 * taps + 2),
                 DoubleFinish(problem, plans));
}

const Registration rolling_float(Variant<ResizeProblem>{
    .info = {.name = "rolling-float",
             .idea = "A warp walks down a strip, with checked f32 sums of the last rows in registers.",
             .inputs = "u8 to u8 in one layout, not normalised, with up to four taps each way, and a "
                       "width that shrinks by up to 13",
             .aim = {{"to", ""}, {"mean", ""}, {"std", ""}}},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::rolling_float_resize
