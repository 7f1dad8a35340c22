// The walk of rolling.cuh in `f32`, from bytes to bytes. Each output row goes through shared memory, at its
// own misalignment, and leaves in whole vectors.
#include "variants/resize/byte_finish.cuh"
#include "variants/resize/rolling.cuh"

namespace pixelproof::rolling_float_resize {
namespace {

constexpr int pixels_for(int channels) { return channels == 1 ? 8 : (channels == 4 ? 3 : 4); }

template <int taps, bool lifted>
struct Shares {
  Shares() = default;
  __device__ Shares(const ShortWindow<taps>& window, const Axis& /*axis*/) {
    const double scale = (lifted ? weight_lift : 1) / window.total;
#pragma unroll
    for (int tap = 0; tap < taps; ++tap) weights[tap] = static_cast<float>(window.weights[tap] * scale);
  }

  alignas(taps * sizeof(float)) float weights[taps];
};

/// `staged` is aligned, and holds the bytes from `to`'s misalignment on.
__device__ void store_staged(uint8_t* to, const uint8_t* staged, int bytes) {
  const int skew = misalignment(to);
  const int end = skew + bytes;
  const int own = lane_rank() * vector_bytes;
  __syncwarp();
  if (own >= skew && own + vector_bytes <= end)
    *reinterpret_cast<uint4*>(to - skew + own) = *reinterpret_cast<const uint4*>(staged + own);
  if (((skew | bytes) & (vector_bytes - 1)) != 0) {
    const bool in_head = lane_rank() < vector_bytes;
    const int byte = in_head ? lane_rank() : (end & -vector_bytes) + lane_rank() - vector_bytes;
    if (byte >= skew && byte < end && in_head == (skew != 0 && byte < vector_bytes))
      to[byte - skew] = staged[byte];
  }
  __syncwarp();
}

template <int taps, int channels>
__global__ void PIXELPROOF_BOUNDS(warp_size, taps == 2 ? 20 : 16)
    resize_rolling(const __grid_constant__ Resizing resizing, Tiling tiling, int slot_bytes,
                   ByteFinish finish) {
  constexpr int pixels = pixels_for(channels);
  constexpr int samples = pixels * channels;
  __shared__ uint4 staged_vectors[warp_size];
  const Plane in = resizing.problem.in.plane(tiling.plane());
  const Plane out = resizing.problem.out.plane(tiling.plane());
  const ImagePlan& plan = resizing.plan(in.image);
  tiling.for_each(out.width, out.height, [&](Tile corner) {
    const PictureTile tile(plan, tiling, corner);
    if (tile.is_empty()) return;
    const Doubts doubts;
    uint8_t* staged = held_in_register(reinterpret_cast<uint8_t*>(staged_vectors));
    uint8_t* to =
        out.row<uint8_t>(plan.picture.top + tile.top) + int64_t{plan.picture.left + tile.left} * channels;
    const auto sample_of = [](int i) {
      return (i / channels * warp_size + lane_rank()) * channels + i % channels;
    };
    const auto emit = [&](int y, const auto& /*across*/, const auto& down, const auto& rows) {
      float sums[samples];
#pragma unroll
      for (int i = 0; i < samples; ++i) {
        sums[i] = down.weights[0] * rows[0][i];
#pragma unroll
        for (int tap = 1; tap < taps; ++tap) sums[i] = fmaf(down.weights[tap], rows[tap][i], sums[i]);
      }
      int results[samples];
      finish.round(sums, results, [&](int i) {
        if (sample_of(i) < tile.width * channels) Doubts::add(y, sample_of(i));
      });
      // Only a cubic overshoots.
#pragma unroll
      for (int i = 0; i < samples; ++i)
        staged[misalignment(to) + sample_of(i)] = taps == 2 ? results[i] : clamp_from_zero(results[i], 255);
      store_staged(to, staged, tile.width * channels);
      to += out.pitch;
    };
    roll_down<Shares<taps, true>, Shares<taps, false>, taps, channels, pixels, taps>(in, plan, tile,
                                                                                     slot_bytes, emit);
    redo_apart(resizing, tiling.plane(), tile, doubts);
  });
}

int strip_of(const ResizeProblem& problem) { return warp_size * pixels_for(problem.in.plane_channels()); }

void run(const ResizeProblem& problem, Context& context) {
  const std::vector<ImagePlan> plans = plans_of(problem);
  const int taps = rolling_taps(problem, plans, strip_of(problem));
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    // Each pass rounds its weights, and each of its sums.
    launch_rolling(context, problem, plans,
                   taps == 2 ? resize_rolling<2, channels.value> : resize_rolling<4, channels.value>,
                   strip_of(problem), Doubts::most_rows, ByteFinish(problem, plans, 2 * taps + 2));
  });
}

const Registration rolling_float(Variant<ResizeProblem>{
    .info = {.name = "rolling-float",
             .idea = "A warp walks down a strip, with checked f32 sums of the last rows in registers.",
             .inputs = "u8 to u8 in one layout, not normalised, with up to four taps each way, sides below "
                       "32,768, and a width "
                       "that shrinks by up to 13",
             .aim = {{"to", ""}, {"mean", ""}, {"std", ""}}},
    .accepts =
        [](const ResizeProblem& problem) {
          return resamples_bytes(problem) && rolling_taps(problem, plans_of(problem), strip_of(problem)) != 0;
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::rolling_float_resize
