// A thread walks down one column of outputs, with that column's weights in registers. It gathers each
// output's 2 x 2 or 4 x 4 samples straight from the cache, four outputs at a time, under the bound of
// `tiled`.
#include "runtime/intrinsics.cuh"
#include "variants/resize/gather.cuh"
#include "variants/resize/weight_table.cuh"

namespace pixelproof::few_taps_resize {
namespace {

constexpr int threads = 128;
constexpr int together = 4;
constexpr int tallest_tile = 32;  ///< A bit for each row.

/// An output with fewer taps repeats its last, with a weight of 0.
template <class T, int taps>
class OutputColumn {
 public:
  __device__ OutputColumn(const Plane& in, const AxisTable& table, int x, int channel) : pitch_(in.pitch) {
    const TableEntry entry = table.entries[x];
    total_ = entry.total, reciprocal_ = entry.reciprocal;
    top_ = reinterpret_cast<const std::byte*>(in.row<T>(0) + int64_t{entry.first} * in.channels + channel);
#pragma unroll
    for (int i = 0; i < taps; ++i) {
      offsets_[i] = lesser(i, entry.count - 1) * in.channels;
      weights_[i] = i < entry.count ? table.weights_of(x)[i] : 0;
    }
  }

  /// With no error filled in.
  [[nodiscard]] __device__ WeightedMean mean(const AxisTable& table, int y, Binades& binades) const {
    const TableEntry entry = table.entries[y];
    const std::byte* row = top_ + entry.first * pitch_;
    double sum = 0;
#pragma unroll
    for (int j = 0; j < taps; ++j) {
      double along = 0;
#pragma unroll
      for (int i = 0; i < taps; ++i) {
        const T sample = load_global(reinterpret_cast<const T*>(row) + offsets_[i]);
        along = fma(weights_[i], static_cast<double>(sample), along);
        if constexpr (is_float<T>) binades.add(Binades::of(sample));
      }
      sum = fma(j < entry.count ? __ldg(table.weights_of(y) + j) : 0, along, sum);
      if (j + 1 < entry.count) row += pitch_;
    }
    return {sum, total_ * entry.total, reciprocal_ * entry.reciprocal};
  }

 private:
  const std::byte* top_;
  int64_t pitch_;
  int offsets_[taps];
  double weights_[taps], total_, reciprocal_;
};

/// Stores the first `count`, one below the other, and returns a bit for each that is in doubt.
__device__ __attribute__((noinline)) unsigned store(const Resizing& resizing,
                                                    const WeightedMean (&means)[together], double error,
                                                    int count, int channel, std::byte* to, int64_t pitch) {
  unsigned doubts = 0;
  if (resizing.problem.normalises) {
#pragma unroll
    for (int k = 0; k < together; ++k, to += pitch) {
      if (k < count &&
          !resizing.store_if_sure({means[k].sum, means[k].total, means[k].reciprocal, error}, channel, to))
        doubts |= 1U << k;
    }
    return doubts;
  }
  double quotients[together];
#pragma unroll
  for (int k = 0; k < together; ++k) {
    quotients[k] = quotient_to_odd(means[k].sum, means[k].total, means[k].reciprocal);
    if (!isfinite(means[k].sum)) doubts |= 1U << k;
  }
  on_type(resizing.problem.out.type, [&]<class Out>(Out) {
    Out samples[together];
    doubts |= narrow_checked(quotients, 0, 2 * error, resizing.problem.rounding, samples);
#pragma unroll
    for (int k = 0; k < together; ++k, to += pitch) {
      if (k < count) *reinterpret_cast<Out*>(to) = samples[k];
    }
  });
  return doubts & ((1U << lesser(count, together)) - 1);
}

template <int taps>
__global__ void PIXELPROOF_BOUNDS(threads, taps == 2 ? 6 : 4)
    resize_columns(const __grid_constant__ Resizing resizing, Tiling tiling,
                   Varying<WeightTables> all_tables) {
  fill_padding(resizing);
  const Plane in = resizing.problem.in.plane(tiling.plane());
  const ImageRecord whole = resizing.problem.out.image(in.image);
  const ImagePlan& plan = resizing.plan(in.image);
  const WeightTables tables = all_tables.of(in.image);
  tiling.for_each(int64_t{whole.width} * in.channels, whole.height, [&](Tile tile) {
    const int64_t sample = tile.x + thread_rank();
    const int64_t x = over_channels(sample, in.channels);
    if (x >= plan.x.outputs || tile.y >= plan.y.outputs) return;
    const auto channel = static_cast<int>(sample - x * in.channels);
    const OutputPlace top{in.image, static_cast<int>(x), static_cast<int>(tile.y),
                          in.first_channel + channel};
    const int rows = lesser(tiling.height(), plan.y.outputs - top.y);
    const SampleGrid picture = resizing.picture(in.image);
    std::byte* to = picture.at(top.x, top.y, top.channel);
    unsigned doubts = 0;
    on_type(resizing.problem.in.type, [&]<class T>(T) {
      const OutputColumn<T, taps> column(in, tables.x, top.x, channel);
#pragma unroll 1
      for (int y = 0; y < rows; y += together, to += together * picture.pitch()) {
        WeightedMean means[together];
        Binades binades{};
#pragma unroll
        for (int k = 0; k < together; ++k)
          means[k] = column.mean(tables.y, top.y + lesser(y + k, rows - 1), binades);
        const double error = is_float<T> ? binades.error_of_mean(plan, std::numeric_limits<T>::digits)
                                         : plan.error_of_whole_mean(8 * sizeof(T), false);
        doubts |= store(resizing, means, error, rows - y, top.channel, to, picture.pitch()) << y;
      }
    });
#pragma unroll 1
    for (; doubts != 0; doubts &= doubts - 1)
      resample(resizing, {top.image, top.x, top.y + __ffs(static_cast<int>(doubts)) - 1, top.channel});
  });
}

int64_t most_taps(const std::vector<ImagePlan>& plans) {
  int64_t most = 0;
  for (const ImagePlan& plan : plans) most = std::max({most, plan.x.most_taps(), plan.y.most_taps()});
  return most;
}

void run(const ResizeProblem& problem, Context& context) {
  const std::vector<ImagePlan> plans = plans_of(problem);
  const Resizing resizing(problem, plans, context);
  const Varying<WeightTables> tables = tabulate_weights(resizing, plans, context);
  const bool is_small = problem.out.pixels * problem.out.channels <
                        int64_t{context.multiprocessors()} * 24 * threads * tallest_tile;
  const Tiling tiling(problem.out, problem.in.planes(), problem.in.plane_channels(), threads,
                      is_small ? 2 * together : tallest_tile);
  launch(context, {tiling.blocks(), threads}, most_taps(plans) <= 2 ? resize_columns<2> : resize_columns<4>,
         resizing, tiling, tables);
}

const Registration few_taps(Variant<ResizeProblem>{
    .info =
        {.name = "few-taps",
         .idea =
             "A thread keeps one column's weights in registers, and gathers each output's taps in doubles.",
         .inputs = "up to 4 taps on each axis",
         .takes_f16 = true},
    .accepts = [](const ResizeProblem& problem) { return most_taps(plans_of(problem)) <= 4; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::few_taps_resize
