// The walk of rolling.cuh in integers, from bytes to any type and layout. The sums are exact, so one division
// in double finishes them.
#include "variants/resize/parts.cuh"
#include "variants/resize/rolling.cuh"

namespace pixelproof::rolling_integer_resize {
namespace {

constexpr int pixels_for(int channels) { return channels == 1 ? 4 : 2; }

template <int taps>
struct WholeWindow {
  WholeWindow() = default;
  __device__ WholeWindow(const ShortWindow<taps>& window, const Axis& axis) {
    const auto scale = static_cast<double>(1 << axis.fraction_bits);
#pragma unroll
    for (int tap = 0; tap < taps; ++tap) weights[tap] = static_cast<int>(window.weights[tap] * scale);
    total = window.total * scale;
    reciprocal = 1 / total;
  }

  double total, reciprocal;
  int weights[taps];
};

template <int taps, int channels>
__device__ void walk(const Resizing& resizing, const BlockWork& work, int slot_bytes) {
  constexpr int pixels = pixels_for(channels);
  constexpr int samples = pixels * channels;
  const Plane& in = work.in;
  const PictureTile& tile = work.tile;
  const SampleGrid out = resizing.picture(in.image);
  std::byte* own = out.at(tile.left + lane_rank(), tile.top, in.first_channel);
  const auto channel_of = [&](int i) { return channels == 1 ? in.first_channel : i % channels; };
  const auto column_of = [](int i) { return i / channels * warp_size + lane_rank(); };
  ByteColumns<WholeWindow<taps>, taps, channels, pixels> columns;
  const auto emit = [&](int y, const WholeWindow<taps> down) {
    WeightedMean means[samples];
#pragma unroll
    for (int i = 0; i < samples; ++i) {
      int64_t sum = 0;
#pragma unroll
      for (int tap = 0; tap < taps; ++tap)
        sum = add_wide_product(sum, down.weights[tap], columns.sums[tap][i]);
      means[i] = {static_cast<double>(sum), columns.across[i / channels].total * down.total,
                  columns.across[i / channels].reciprocal * down.reciprocal, 0};
    }
    const auto to = [&](int i) { return out.beside(own, i / channels * warp_size, i % channels); };
    unsigned ties = 0;
    on_type(resizing.problem.out.type, [&]<class T>(T) {
#pragma unroll
      for (int i = 0; i < samples; ++i) {
        T sample;
        if (!resizing.is_clear(means[i], channel_of(i), sample)) ties |= 1U << i;
        if (column_of(i) < tile.width) *reinterpret_cast<T*>(to(i)) = sample;
      }
    });
#pragma unroll 1
    for (; ties != 0; ties &= ties - 1) {
      const int tie = __ffs(static_cast<int>(ties)) - 1;
      WeightedMean mean = means[0];
#pragma unroll
      for (int i = 1; i < samples; ++i) mean = i == tie ? means[i] : mean;
      // Only a mean or a std with bits to spare can leave a doubt.
      if (column_of(tie) < tile.width && !resizing.store_if_sure(mean, channel_of(tie), to(tie)))
        Doubts::add(y, column_of(tie) * channels + tie % channels);
    }
    own += out.pitch();
  };
  roll_down<WholeWindow<taps>, taps, 1>(in, work.plan, tile, slot_bytes, columns, emit);
}

template <int taps>
__global__ void PIXELPROOF_BOUNDS(warp_size, 16)
    resize_whole(const __grid_constant__ Resizing resizing, PictureTiling tiling, int slot_bytes) {
  const BlockWork work(resizing, tiling);
  if (work.tile.is_empty()) return;
  const Doubts doubts;
  on_channels(work.in.channels,
              [&](auto channels) { walk<taps, channels.value>(resizing, work, slot_bytes); });
  if (Doubts::any()) redo_apart(resizing, tiling.plane(), work.tile, doubts);
}

int strip_of(const ResizeProblem& problem) { return warp_size * pixels_for(problem.in.plane_channels()); }

/// A row's sum fits an `int`, and so does a column's weight; and the whole sum a double.
bool takes_part(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  return rolling_taps(problem, plans, strip_of(problem)) != 0 &&
         std::ranges::all_of(plans, [](const ImagePlan& plan) {
           return plan.weight_bits - plan.column_bits <= 23 && plan.column_bits <= 30 &&
                  plan.weight_bits <= 45;
         });
}

bool accepts(const ResizeProblem& problem) {
  return problem.in.type == Type::u8 && holds_for_parts(problem, takes_part);
}

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  constexpr int tallest = 40;
  const int taps = rolling_taps(problem, plans, strip_of(problem));
  launch_rolling(context, problem, plans, taps == 2 ? resize_whole<2> : resize_whole<4>, strip_of(problem),
                 tallest);
}

const Registration rolling_integer(Variant<ResizeProblem>{
    .info = {.name = "rolling-integer",
             .idea = "A warp walks down a strip in exact integers, and normalises into any "
                     "type and layout.",
             .inputs = "u8, with up to four taps each way whose weights are small whole numbers",
             .takes_f16 = true},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::rolling_integer_resize
