// The walk of rolling.cuh from bytes to bytes, with nothing to redo. Dot products of whole words give exact
// sums along a row, whose bits are summed down as `f32`.
// That estimate is within a half of the answer. Beside a boundary, the exact sum's low 32 bits tell on which
// side.
#include "variants/resize/byte_dots.cuh"
#include "variants/resize/byte_finish.cuh"
#include "variants/resize/byte_rows.cuh"
#include "variants/resize/parts.cuh"
#include "variants/resize/rolling.cuh"

namespace pixelproof::rolling_dot_resize {
namespace {

constexpr int tallest_strip = 80;

template <int taps>
struct RowWeights {
  RowWeights() = default;
  __device__ RowWeights(const ShortWindow<taps>& window, const Axis& axis)
      : total(window.whole(window.total, axis)) {
    const double scale = weight_lift * __drcp_rn(window.total);
#pragma unroll
    for (int tap = 0; tap < taps; ++tap)
      shares[tap] = static_cast<float>(window.weights[tap] * scale),
      whole[tap] = window.whole(window.weights[tap], axis);
  }

  alignas(taps * sizeof(float)) float shares[taps];
  unsigned whole[taps], total;
};

template <int taps, int channels>
class DotColumns {
 public:
  static constexpr int sample_bytes = 1;
  static constexpr int tallest = tallest_strip;
  static constexpr int pixels = lane_pixels(channels);
  static constexpr int samples = pixels * channels;

  /// A cubic's sums are kept from being negative, as if each sample were `bias` more.
  __device__ explicit DotColumns(int bias) : bias_(taps == 4 ? bias : 0) {}

  __device__ void start(const Axis& axis, const PictureTile& tile, int left) {
#pragma unroll
    for (int pixel = 0; pixel < pixels; ++pixel) {
      const ShortWindow<taps> window(axis,
                                     tile.left + lesser(pixel * warp_size + lane_rank(), tile.width - 1));
#pragma unroll
      for (int pair = 0; pair < pairs; ++pair)
        weights_[pixel][pair] = __byte_perm(window.whole(window.weights[2 * pair], axis),
                                            window.whole(window.weights[2 * pair + 1], axis), 0x5410);
      scales_[pixel] = __frcp_rn(static_cast<float>(total_of(pixel)));
      places_[pixel] = (window.first - left) * channels;
    }
    start_ = bias_ * total_of(0);
  }

  __device__ void add_row(const uint8_t* ring, int place, int slot) {
#pragma unroll
    for (int pixel = 0; pixel < pixels; ++pixel) {
      const int first = place + places_[pixel];
      if constexpr (taps * channels == 2) {
        sums_[slot][pixel] =
            dot_byte_pair(weights_[pixel][0], __byte_perm(ring[first], ring[first + 1], 0x40), false, 0);
        continue;
      }
      const auto* words = reinterpret_cast<const unsigned*>(ring + (first & -4));
      unsigned word = words[0];
      ByteTaps<taps, channels> window;
      window.load(word, words + 1, first);
#pragma unroll
      for (int channel = 0; channel < channels; ++channel)
        sums_[slot][pixel * channels + channel] = window.dot(weights_[pixel], channel, start_);
    }
  }

  /// Not yet clamped.
  __device__ void round(const RowWeights<taps>& down, const ByteFinish& finish, Rounding rounding,
                        int (&results)[samples]) const {
    float sums[samples];
#pragma unroll
    for (int i = 0; i < samples; ++i) {
      sums[i] = down.shares[0] * __int_as_float(sums_[0][i]);
#pragma unroll
      for (int tap = 1; tap < taps; ++tap)
        sums[i] = fmaf(down.shares[tap], __int_as_float(sums_[tap][i]), sums[i]);
    }
    if (finish.round_scaled(sums, [&](int i) { return scales_[i / channels]; }, bias_, results))
      correct(down, rounding, results);
  }

 private:
  static constexpr int pairs = taps / 2;

  [[nodiscard]] __device__ int total_of(int pixel) const {
    int total = 0;
#pragma unroll
    for (const unsigned pair : weights_[pixel]) total = dot_byte_pair(pair, 0x0101, false, total);
    return total;
  }

  /// A result is right while its excess, twice the sum's over the result's, is within a total either way.
  __device__ void correct(const RowWeights<taps>& down, Rounding rounding, int (&results)[samples]) const {
    const int even_mask = rounding == Rounding::nearest_even ? 1 : 0;
    const int twice_offset = 2 * bias_ + (rounding == Rounding::toward_zero ? 1 : 0);
#pragma unroll
    for (int i = 0; i < samples; ++i) {
      const unsigned total = total_of(i / channels) * down.total;
      unsigned sum = 0;
#pragma unroll
      for (int tap = 0; tap < taps; ++tap) sum += down.whole[tap] * sums_[tap][i];
      const auto excess = static_cast<int>(2 * sum - (2U * results[i] + twice_offset) * total);
      const int odd = results[i] & even_mask;
      const int step =
          (excess + odd - even_mask >= static_cast<int>(total)) - (excess - odd < -static_cast<int>(total));
      results[i] = results[i] < 0 ? 0 : results[i] + step;
    }
  }

  int bias_, start_ = 0;
  unsigned weights_[pixels][pairs];
  float scales_[pixels];
  int places_[pixels];
  int sums_[taps][samples] = {};
};

template <int taps, int channels>
__global__ void PIXELPROOF_BOUNDS(warp_size, taps == 4 ? 16 : (channels == 1 ? 20 : 24))
    resize_dots(const __grid_constant__ Resizing resizing, PictureTiling tiling, int slot_bytes,
                ByteFinish finish, int bias) {
  using Columns = DotColumns<taps, channels>;
  const BlockWork work(resizing, tiling);
  if (work.tile.is_empty()) return;
  ByteRows<channels> out(resizing, work);
  Columns columns(bias);
  roll_down<RowWeights<taps>, taps, taps == 2 ? 2 : 1>(
      work.in, work.plan, work.tile, slot_bytes, columns, [&](int /*y*/, const RowWeights<taps>& down) {
        int results[Columns::samples];
        columns.round(down, finish, resizing.problem.rounding, results);
        out.template store<taps == 4>(results);
      });
}

/// A weight along a row fits 16 signed bits, and so its sum 24; and an excess fits an `int`.
bool takes_part(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  return rolling_taps(problem, plans, byte_strip(problem)) != 0 &&
         std::ranges::all_of(plans, [](const ImagePlan& plan) {
           const Axis& x = plan.x;
           return x.largest_total() * x.overshoot() < 0x1p15 &&
                  x.largest_total() * plan.y.largest_total() <= 0x1p30 &&
                  (x.has_one_total() || x.filter != ResizeFilter::cubic);
         });
}

bool accepts(const ResizeProblem& problem) {
  return resamples_bytes(problem) && holds_for_parts(problem, takes_part);
}

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  const int taps = rolling_taps(problem, plans, byte_strip(problem));
  const auto bias = static_cast<int>(std::ceil(127.5 * (plans.front().x.overshoot() - 1)));
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    // The shares down a column round, and each of their sums; and then the scale, and the product with it.
    launch_rolling(context, problem, plans,
                   taps == 2 ? resize_dots<2, channels.value> : resize_dots<4, channels.value>,
                   byte_strip(problem), tallest_strip, ByteFinish(problem, plans, taps + 3), bias);
  });
}

const Registration rolling_dot(Variant<ResizeProblem>{
    .info =
        {.name = "rolling-dot",
         .idea = "A warp walks down a strip of exact dot products; their low bits settle what f32 leaves in "
                 "doubt.",
         .inputs =
             "u8 to u8 in one layout, not normalised, with up to four taps each way whose weights are small "
             "whole numbers",
         .aim = {{"to", ""}, {"mean", ""}, {"std", ""}}},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::rolling_dot_resize
