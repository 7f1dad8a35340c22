// The walk of streaming.cuh in `f32`, from bytes to bytes. A tile with many doubts is redone in doubles.
#include "variants/resize/byte_finish.cuh"
#include "variants/resize/parts.cuh"
#include "variants/resize/streaming_double.cuh"

namespace pixelproof::streaming_float_resize {
namespace {

/// One channel has the most weights for its bytes, so its strips are narrower.
template <bool one_channel>
using Floats = StreamShape<uint8_t, float, one_channel ? 2 : 4>;
template <bool one_channel>
using Doubles = StreamShape<uint8_t, double, one_channel ? 1 : 2>;

constexpr int team = 8;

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

struct InDoubles {
  StreamLayout layout;
  DoubleFinish finish;
};

template <bool one_channel, int active>
__device__ __attribute__((noinline)) void redo_tile(const Resizing& resizing, int plane, PictureTile whole,
                                                    const InDoubles& how) {
  const Plane in = resizing.problem.in.plane(plane);
  whole.for_each_part(how.layout.width, whole.height, [&](const PictureTile& part) {
    const Doubts doubts;
    stream_in_doubles<Doubles<one_channel>, active>(resizing, in, resizing.plan(in.image), part, how.layout,
                                                    how.finish);
    if (Doubts::any()) redo_together(resizing, plane, part, doubts);
  });
}

/// Whether the columns' sums are exact in `f32`.
__host__ __device__ bool has_exact_columns(const ImagePlan& plan) { return 8 + plan.column_bits <= 24; }

/// If they are, and so are the weights along a row, a double holds an output's sum.
template <int channels, class Shape>
__device__ uint8_t exact_byte(const StreamMemory<Shape>& shared, const float* terms, int width, int pixel,
                              int row, Rounding rounding) {
  const Several<float, 4>* weights = shared.across + pixel;
  double sum = 0;
#pragma unroll 1
  for (int group = shared.columns[pixel].count; group > 0; --group, weights += width, terms += 4 * channels) {
    const Several<float, 4> four = *weights;
#pragma unroll
    for (int k = 0; k < 4; ++k) sum = fma(double{four.each[k]}, double{terms[k * channels]}, sum);
  }
  const double total = shared.totals[pixel] * shared.totals[width + row];
  return narrow<uint8_t>(
      quotient_to_odd(sum * (0x1p149 / ActiveSums<Shape, 2>::lift), total, __drcp_rn(total)), rounding);
}

/// A thread has one pixel, in as many of the four rows as make up to four sums. It loads whole vectors, and
/// lanes on other rows keep to other banks.
template <int channels, class Shape>
__device__ void sum_along(const StreamMemory<Shape>& shared, int pitch, const PictureTile& tile, int top,
                          const ByteFinish& finish, bool settles, Rounding rounding, uint8_t* corner,
                          int64_t out_pitch) {
  using Four = Several<float, 4>;
  constexpr int rows = 4 / channels;
  constexpr int teams = rows_together / rows;
  const int own = thread_rank() % teams;
  float scales[rows];
#pragma unroll
  for (int j = 0; j < rows; ++j) scales[j] = shared.rows[top + own + j * teams].reciprocal;
#pragma unroll 1
  for (int pixel = thread_rank() / teams; pixel < tile.width; pixel += static_cast<int>(blockDim.x) / teams) {
    const typename Shape::Window window = shared.columns[pixel];
    const float* terms = shared.sums + own * pitch + window.first * channels;
    const Four* weights = shared.across + pixel;
    float sums[rows * channels] = {};
#pragma unroll 1
    for (int group = window.count; group > 0; --group, weights += tile.width, terms += 4 * channels) {
      const Four four = *weights;
      float parts[rows * channels];
#pragma unroll
      for (int vector = 0; vector < rows * channels; ++vector) {
        const Four loaded =
            reinterpret_cast<const Four*>(terms + vector / channels * teams * pitch)[vector % channels];
#pragma unroll
        for (int k = 0; k < 4; ++k) {
          const int sample = vector % channels * 4 + k;
          float& part = parts[vector / channels * channels + sample % channels];
          part = sample < channels ? four.each[0] * loaded.each[k]
                                   : fmaf(four.each[sample / channels], loaded.each[k], part);
        }
      }
#pragma unroll
      for (int i = 0; i < rows * channels; ++i) sums[i] += parts[i];
    }
#pragma unroll
    for (int i = 0; i < rows * channels; ++i) sums[i] *= scales[i / channels] * window.reciprocal;
    const auto row_of = [&](int i) { return top + own + i / channels * teams; };
    int results[rows * channels];
    unsigned doubts = finish.round(sums, results);
#pragma unroll
    for (int i = 0; i < rows * channels; ++i) {
      if (row_of(i) < tile.height)
        (corner + row_of(i) * out_pitch + pixel * channels)[i % channels] = clamp_from_zero(results[i], 255);
    }
#pragma unroll 1
    for (; doubts != 0; doubts &= doubts - 1) {
      const int i = __ffs(static_cast<int>(doubts)) - 1;
      const int row = row_of(i);
      const int sample = pixel * channels + i % channels;
      if (row >= tile.height) break;
      if (settles) {
        const float* first = shared.sums + (row - top) * pitch + window.first * channels + i % channels;
        corner[row * out_pitch + sample] =
            exact_byte<channels>(shared, first, tile.width, pixel, row, rounding);
      } else {
        Doubts::add(row, sample);
      }
    }
  }
}

template <bool one_channel, int active>
__global__ void PIXELPROOF_BOUNDS(most_stream_warps* warp_size, 2)
    resize_streaming(const __grid_constant__ Resizing resizing, PictureTiling tiling, StreamLayout layout,
                     ByteFinish finish, const __grid_constant__ InDoubles in_doubles) {
  using Shape = Floats<one_channel>;
  const BlockWork work(resizing, tiling);
  const PictureTile& tile = work.tile;
  if (tile.is_empty()) return;
  const Doubts doubts;
  const SampleGrid out = resizing.picture(work.in.image);
  auto* corner = in_global<uint8_t>(out.at(tile.left, tile.top, work.in.first_channel));
  const bool settles = has_exact_columns(work.plan) && work.plan.weight_bits - work.plan.column_bits <= 24;
  const auto along = [&](const StreamMemory<Shape>& shared, int top) {
    on_channels(one_channel ? 1 : work.in.channels, [&](auto channels) {
      if constexpr ((channels.value == 1) == one_channel)
        sum_along<channels.value>(shared, layout.pitch, tile, top, finish, settles, resizing.problem.rounding,
                                  corner, out.pitch());
    });
  };
  stream_down<Shape, active>(work.in, work.plan, tile, layout, weight_lift / ActiveSums<Shape, active>::lift,
                             in_doubles.layout.width != 0, along);
  if (!Doubts::any()) return;
  if (in_doubles.layout.width == 0 || !Doubts::overflowed())
    return redo(resizing, tiling.plane(), tile, doubts);
  __syncthreads();  // The next doubts take these ones' place.
  redo_tile<one_channel, active>(resizing, tiling.plane(), tile, in_doubles);
}

bool takes_part(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  return problem.in.plane_channels() == 1 ? StreamTiles<Floats<true>>(problem, plans).fit()
                                          : StreamTiles<Floats<false>>(problem, plans).fit();
}

/// Down a column, the weights and each sum round, unless all fit an `f32`. Along a row, so do the weights, a
/// group's four terms, each group, both reciprocals, and the two multiplies by them.
int64_t roundings_of(const std::vector<ImagePlan>& plans) {
  int64_t most = 0;
  for (const ImagePlan& plan : plans) {
    const int64_t down = has_exact_columns(plan) ? 0 : plan.y.most_taps() + 1;
    most = greater(most, down + ceil_div<int64_t>(plan.x.most_taps() + 3, 4) + 8);
  }
  return most;
}

bool accepts(const ResizeProblem& problem) {
  return resamples_bytes(problem) && holds_for_parts(problem, takes_part);
}

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  const Resizing resizing(problem, plans, context);
  with_flag(problem.in.plane_channels() == 1, [&](auto one_channel) {
    const auto kernel = problem.filter == ResizeFilter::cubic ? resize_streaming<one_channel.value, 4>
                                                              : resize_streaming<one_channel.value, 2>;
    StreamTiles<Floats<one_channel.value>> tiles(problem, plans);
    const int warps = tiles.layout.warps;
    const auto in_doubles = [&](int height) {
      return StreamLayout::of<Doubles<one_channel.value>>(problem, plans, warps, height);
    };
    const PictureTiling tiling =
        tiles.spread(context, kernel, [&](int height) { return in_doubles(height).bytes; });
    const InDoubles again{in_doubles(tiles.height), {problem, plans}};
    launch(context,
           {tiling.blocks(), static_cast<unsigned>(warps * warp_size),
            static_cast<std::size_t>(greater(tiles.layout.bytes, again.layout.bytes))},
           kernel, resizing, tiling, tiles.layout, ByteFinish(problem, plans, roundings_of(plans)), again);
  });
}

const Registration streaming_float(Variant<ResizeProblem>{
    .info = {.name = "streaming-float",
             .idea = "Each byte is read once, into checked f32 sums of the output rows that it lies under.",
             .inputs = "u8 to u8 in one layout, not normalised, whose height does not grow, with up to 512 "
                       "taps",
             .aim = {{"to", ""}, {"mean", ""}, {"std", ""}}},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::streaming_float_resize
