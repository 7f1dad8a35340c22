// For windows that lie apart, and for small images. A thread has one column of samples, and loads several
// rows' windows straight from global memory before it works out any weight. So a small launch waits for
// memory once.
#include "variants/resize/double_finish.cuh"
#include "variants/resize/parts.cuh"
#include "variants/resize/rolling.cuh"

namespace pixelproof::direct_double_resize {
namespace {

constexpr int warps = 2;
constexpr int tallest_tile =
    warp_size;  ///< A lane works out each row, and has a bit for each that is in doubt.

__host__ __device__ constexpr int rows_in_flight(int taps) { return 8 / taps; }

template <class T, int taps>
class ColumnWindows {
 public:
  static constexpr int together = rows_in_flight(taps);

  __device__ ColumnWindows(const Plane& in, const Axis& across, int x, int channel)
      : pitch_(static_cast<int>(in.pitch)) {
    const T* first = in.row<T>(0) + ShortWindow<taps>::first_of(across, x) * in.channels + channel;
#pragma unroll
    for (int i = 0; i < taps; ++i) tops_[i] = reinterpret_cast<const std::byte*>(first + i * in.channels);
  }

  /// The windows of a tile's rows from `y` on. Each lane knows where one row's starts.
  __device__ void load(int own_first, int y) {
#pragma unroll
    for (int k = 0; k < together; ++k) {
      const int first = __shfl_sync(all_lanes, own_first, y + k);
#pragma unroll
      for (int tap = 0; tap < taps * taps; ++tap)
        samples_[k][tap] = load_global(
            reinterpret_cast<const T*>(tops_[tap % taps] + add_wide_product(0, first + tap / taps, pitch_)));
    }
  }

  /// `differing` gets the bits in which some whole numbers differ.
  __device__ double mean(int k, const double (&across)[taps], double shift, const RowShares<taps>& down,
                         unsigned& joined, unsigned& finest, unsigned& differing) const {
    double sum = 0;
    unsigned common = ~0U;
    joined = 0;
#pragma unroll
    for (int j = 0; j < taps; ++j) {
      double along = shift;
#pragma unroll
      for (int i = 0; i < taps; ++i) {
        const T sample = samples_[k][j * taps + i];
        const unsigned magnitude = SampleSizes<T>::of(sample);
        along = fma(across[i], static_cast<double>(sample), along);
        joined = SampleSizes<T>::join(joined, magnitude), common &= magnitude;
        SampleSizes<T>::refine(finest, magnitude);
      }
      sum = fma(down.weights[j], along, sum);
    }
    differing = joined ^ common;
    return sum;
  }

 private:
  const std::byte* tops_[taps];
  int pitch_;
  T samples_[together][taps * taps];
};

/// Returns a bit for each row in doubt. The whole warp calls it.
template <class T, int taps>
__device__ unsigned walk_column(const Resizing& resizing, const Plane& in, const ImagePlan& plan,
                                OutputPlace top, int height, bool is_present, RowShares<taps>* rows,
                                const DoubleFinish& finish) {
  constexpr int together = rows_in_flight(taps);
  const int own_row = top.y + lesser(lane_rank(), height - 1);
  const int own_first = ShortWindow<taps>::first_of(plan.y, own_row);
  ColumnWindows<T, taps> windows(in, plan.x, top.x, top.channel - in.first_channel);
  windows.load(own_first, 0);

  // The weights along a row also normalise, since those down a column add up to 1.
  rows[lane_rank()] = {ShortWindow<taps>(plan.y, own_row), plan.y};
  const double reciprocal = resizing.reciprocals[top.channel];
  const double shift = -resizing.means[top.channel] * reciprocal;
  const RowShares<taps> across(ShortWindow<taps>(plan.x, top.x), plan.x, reciprocal);
  const SampleGrid out = resizing.picture(in.image);
  std::byte* to = out.at(top.x, top.y, top.channel);
  __syncwarp();

  unsigned doubts = 0;
#pragma unroll 1
  for (int y = 0; y < height; y += together, to += together * out.pitch()) {
    double means[together];
    unsigned joined[together];
    unsigned differing[together];
    unsigned finest = SampleSizes<T>::nothing_fine;
    unsigned trusted = 0;
#pragma unroll
    for (int k = 0; k < together; ++k) {
      means[k] = windows.mean(k, across.weights, shift, rows[y + k], joined[k], finest, differing[k]);
      trusted |= rows[y + k].trusted & across.trusted & 1U << k;
    }
    const unsigned unsure = finish.store<T>(
        means, [&](int k) { return joined[k]; }, finest, trusted,
        [&]<class Bits>(Bits, int k) { return in_global<Bits>(to + k * out.pitch()); },
        [&](int k) { return y + k < height && is_present; });
    if (unsure != 0) {
#pragma unroll
      for (int k = 0; k < together; ++k) {
        if (y + k < height && !finish.is_level<T>(differing[k])) doubts |= (unsure & 1U << k) << y;
      }
    }
    if (y + together < height) windows.load(own_first, y + together);
  }
  return doubts;
}

template <int taps>
__global__ void PIXELPROOF_BOUNDS(warps* warp_size, taps == 2 ? 12 : 8)
    resize_directly(const __grid_constant__ Resizing resizing, PictureTiling tiling,
                    const __grid_constant__ DoubleFinish finish) {
  __shared__ RowShares<taps> rows[warps][tallest_tile];
  fill_padding(resizing);
  const Plane in = resizing.problem.in.plane(tiling.plane());
  const ImagePlan plan = resizing.plan_in_registers(in.image);
  const PictureTile tile = tiling.tile(plan.x.outputs * in.channels, plan.y.outputs);
  if (tile.height <= 0 || warp_rank() * warp_size >= tile.width) return;
  const int sample = tile.left + lesser(thread_rank(), tile.width - 1);
  const int x = over_channels(sample, in.channels);
  const OutputPlace top{in.image, x, tile.top, in.first_channel + sample - x * in.channels};
  const bool is_present = thread_rank() < tile.width;
  unsigned doubts = 0;
  on_type(resizing.problem.in.type, [&]<class T>(T) {
    doubts =
        walk_column<T, taps>(resizing, in, plan, top, tile.height, is_present, rows[warp_rank()], finish);
  });
#pragma unroll 1
  for (; is_present && doubts != 0; doubts &= doubts - 1)
    resample(resizing, {top.image, top.x, top.y + __ffs(static_cast<int>(doubts)) - 1, top.channel});
}

bool takes_part(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  return rolling_taps(problem, plans, 1) != 0;
}

bool accepts(const ResizeProblem& problem) { return holds_for_parts(problem, takes_part); }

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  constexpr int threads = warps * warp_size;
  const Resizing resizing(problem, plans, context);
  const Batch out = covered_by_pictures(problem, plans);
  const int taps = rolling_taps(problem, plans, 1);
  const auto kernel = taps == 2 ? resize_directly<2> : resize_directly<4>;
  const int together = rows_in_flight(taps);
  const int height = strip_height(out, threads, resident_blocks(context, kernel, threads), 1, tallest_tile);
  const PictureTiling tiling(out.planes(), out.widest * out.plane_channels(), out.tallest, threads,
                             lesser(ceil_div(height, together) * together, tallest_tile));
  launch(context, {tiling.blocks(), threads}, kernel, resizing, tiling, DoubleFinish(problem, plans));
}

const Registration direct_double(Variant<ResizeProblem>{
    .info = {.name = "direct-double",
             .idea = "A thread loads several outputs' windows at once, and sums them in checked doubles.",
             .inputs = "up to four taps each way",
             .takes_f16 = true},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::direct_double_resize
