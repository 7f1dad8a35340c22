// For bytes whose height shrinks, under a filter of any width. A warp sums along each row first, in exact dot
// products, so that only a few sums are left to go down in doubles.
//
//     shared      | . x x x x x x x x . . |     four input rows arrive together, and share the weights'
//     loads; registers        \___h___/                a lane has the pixels l, 32 + l, ... of the output,
//                       a  b                    and the sums of the two or four output rows that h lies under
//
// A weight along a row is a whole number of up to three limbs, each with a dot product of its own.
#include "variants/resize/byte_dots.cuh"
#include "variants/resize/parts.cuh"
#include "variants/resize/rolling.cuh"
#include "variants/resize/streaming_double.cuh"

namespace pixelproof::streaming_dot_resize {
namespace {

using Stream = RowStream<4>;
constexpr int batch = Stream::depth / 2;
constexpr int limb_bits = 15;
constexpr int most_limbs = 3;
constexpr int most_taps = 256;  ///< Then a limb's sum fits an `int`.
constexpr int group_taps = 4;

__host__ __device__ constexpr int pixels_for(int channels) { return 4 / channels; }

struct RowEntry {
  double total, reciprocal;
  int first, last;  ///< In the stream.
};

/// A tile's sizes, and where its parts lie in shared memory, after the ring.
struct DotLayout {
  int width = 0, groups = 0, limbs = 0, slot_bytes = 0;
  int across = 0, down = 0, rows = 0, totals = 0, bytes = 0;
};

template <int active>
struct Tables {
  using Down = Several<double, active>;

  /// The whole warp fills them. The stream starts at `top`, and has `inputs` rows.
  __device__ Tables(const DotLayout& layout, const ImagePlan& plan, const PictureTile& tile, int top,
                    int inputs)
      : ring(held_in_register(dynamic_shared<uint8_t>())),
        across(reinterpret_cast<uint2*>(ring + layout.across)),
        down(reinterpret_cast<Down*>(ring + layout.down)),
        rows(reinterpret_cast<RowEntry*>(ring + layout.rows)),
        totals(reinterpret_cast<double*>(ring + layout.totals)) {
#pragma unroll 1
    for (int i = lane_rank(); i < layout.groups * layout.limbs * layout.width; i += warp_size) across[i] = {};
#pragma unroll 1
    for (int i = lane_rank(); i < inputs; i += warp_size) down[i] = {};
    __syncwarp();
    const auto scale = static_cast<double>(int64_t{1} << plan.x.fraction_bits);
#pragma unroll 1
    for (int x = lane_rank(); x < ceil_div(tile.width, warp_size) * warp_size; x += warp_size) {
      const auto put = [&](int tap, double weight) {
        auto whole = static_cast<int64_t>(weight * scale);
        auto* to =
            reinterpret_cast<std::int16_t*>(across + tap / group_taps * layout.limbs * layout.width + x);
#pragma unroll
        for (int limb = 0; limb < most_limbs; ++limb, whole >>= limb_bits) {
          if (limb < layout.limbs)
            to[limb * layout.width * group_taps + tap % group_taps] =
                static_cast<std::int16_t>(limb + 1 < layout.limbs ? whole & ((1 << limb_bits) - 1) : whole);
        }
      };
      totals[x] = scale * tabulate<int>(plan.x, tile.left + lesser(x, tile.width - 1), put).total;
    }
#pragma unroll 1
    for (int y = lane_rank(); y < tile.height; y += warp_size) {
      const int first = plan.y.clamped(plan.y.taps(tile.top + y).first) - top;
      const TableEntry entry = tabulate<int>(
          plan.y, tile.top + y, [&](int tap, double weight) { down[first + tap].each[y % active] = weight; });
      rows[y] = {entry.total, entry.reciprocal, first, first + entry.count - 1};
    }
    if (lane_rank() == 0) rows[tile.height] = {0, 0, 0, -1};
    __syncwarp();
  }

  uint8_t* ring;
  uint2* across;  ///< By group, by limb, and then by pixel.
  Down* down;
  RowEntry* rows;
  double* totals;
};

/// One pixel's exact sums along a batch of rows, whose windows start at these bytes of the ring.
template <int channels>
__device__ void sum_along(const uint8_t* ring, const int (&firsts)[batch], const uint2* weights,
                          const DotLayout& layout, double (&sums)[channels][batch]) {
  const unsigned* words[batch];
  unsigned carried[batch];
#pragma unroll
  for (int j = 0; j < batch; ++j)
    words[j] = reinterpret_cast<const unsigned*>(ring + (firsts[j] & -4)), carried[j] = words[j][0];
  int parts[most_limbs][batch][channels] = {};
#pragma unroll 1
  for (int group = 0; group < layout.groups; ++group) {
    ByteTaps<group_taps, channels> taps[batch];
#pragma unroll
    for (int j = 0; j < batch; ++j) taps[j].load(carried[j], words[j] + group * channels + 1, firsts[j]);
#pragma unroll
    for (int limb = 0; limb < most_limbs && (limb == 0 || limb < layout.limbs);
         ++limb, weights += layout.width) {
      const uint2 loaded = *weights;
      const unsigned four[2] = {loaded.x, loaded.y};
#pragma unroll
      for (int i = 0; i < batch * channels; ++i) {
        int& part = parts[limb][i / channels][i % channels];
        part = taps[i / channels].dot(four, i % channels, part);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < batch * channels; ++i) {
    int64_t sum = parts[0][i / channels][i % channels];
#pragma unroll
    for (int limb = 1; limb < most_limbs; ++limb)
      sum = add_wide_product(sum, parts[limb][i / channels][i % channels], 1 << limb * limb_bits);
    sums[i % channels][i / channels] = static_cast<double>(sum);
  }
}

__device__ void accumulate(double& sum, double weight, double term) { sum = fma(weight, term, sum); }
__device__ void accumulate(LongSum& sum, double weight, double term) { sum.add_product(weight, term); }

/// Calls `emit(y, sums, lit_until)` for each output row; from row `lit_until[i]` on, sum i has had only 0s.
/// With `double`s, it stops once the doubts overflow.
template <class Sum, int channels, int active, class Emit>
__device__ void walk(Stream& stream, const Tables<active>& tables, const DotLayout& layout,
                     const ImagePlan& plan, const PictureTile& tile, int top, Emit emit) {
  constexpr int pixels = pixels_for(channels);
  constexpr int samples = pixels * channels;
  const auto first_of = [&](int x) { return plan.x.clamped(plan.x.taps(tile.left + x).first) * channels; };
  int places[pixels];
#pragma unroll
  for (int pixel = 0; pixel < pixels; ++pixel)
    places[pixel] = first_of(lesser(pixel * warp_size + lane_rank(), tile.width - 1)) - first_of(0);
  Sum sums[active * samples]{};
  int lit_until[samples] = {};
  double along[pixels][channels][batch] = {};
  int last = tables.rows[0].last;
#pragma unroll 1
  for (int k = 0, y = 0; last >= 0;) {
    int rows[batch];
#pragma unroll
    for (int j = 0; j < batch; ++j)
      rows[j] = stream.place_of_row((k & -batch) + j, [&](int row) { return top + row; });
#pragma unroll
    for (int pixel = 0; pixel < pixels && (pixel == 0 || pixel * warp_size < tile.width); ++pixel) {
      int firsts[batch];
#pragma unroll
      for (int j = 0; j < batch; ++j) firsts[j] = rows[j] + places[pixel];
      sum_along(tables.ring, firsts, tables.across + pixel * warp_size + lane_rank(), layout, along[pixel]);
    }
#pragma unroll 1
    for (const int end = k + batch; k < end && last >= 0; ++k) {
      const Several<double, active> weights = tables.down[k];
#pragma unroll
      for (int i = 0; i < samples; ++i) {
        // The batch's sums move up, since registers cannot be indexed.
        double(&waiting)[batch] = along[i / channels][i % channels];
        const double term = waiting[0];
#pragma unroll
        for (int j = 1; j < batch; ++j) waiting[j - 1] = waiting[j];
        if (__double2hiint(term) != 0) lit_until[i] = k + 1;
#pragma unroll
        for (int slot = 0; slot < active; ++slot)
          accumulate(sums[slot * samples + i], weights.each[slot], term);
      }
#pragma unroll 1
      for (; last == k; last = tables.rows[++y].last) {
        Sum complete[samples] = {};
#pragma unroll
        for (int slot = 0; slot < active; ++slot) {
          // Were the slot compared, the compiler would index the sums, and so move them to local memory.
          if ((1 << (y & (active - 1)) & 1 << slot) == 0) continue;
#pragma unroll
          for (int i = 0; i < samples; ++i) complete[i] = std::exchange(sums[slot * samples + i], Sum{});
        }
        emit(y, complete, lit_until);
      }
    }
    if constexpr (std::is_same_v<Sum, double>) {
      __syncwarp();
      if (Doubts::overflowed()) return finish_copies();
    }
  }
}

/// Starts a tile's stream, makes its tables, and calls `visit(channels, stream, tables, top)`.
template <int active, class Visit>
__device__ void with_tile(const Plane& in, const ImagePlan& plan, const PictureTile& tile,
                          const DotLayout& layout, Visit visit) {
  const int left = plan.x.clamped(plan.x.taps(tile.left).first);
  const int right = plan.x.clamped(plan.x.taps(tile.left + tile.width - 1).last) + 1;
  const int top = plan.y.clamped(plan.y.taps(tile.top).first);
  const int inputs = plan.y.clamped(plan.y.taps(tile.top + tile.height - 1).last) + 1 - top;
  Stream stream(in, 1, left * in.channels, (right - left) * in.channels, inputs, dynamic_shared<uint8_t>(),
                layout.slot_bytes, [&](int row) { return top + row; });
  const Tables<active> tables(layout, plan, tile, top, inputs);
  on_channels(in.channels, [&](auto channels) { visit(channels, stream, tables, top); });
}

__device__ __attribute__((noinline)) void store_long(const Resizing& resizing, LongSum sum, double width,
                                                     double height, OutputPlace place) {
  std::byte* to = resizing.picture(place.image).at(place.x, place.y, place.channel);
  if (!resizing.store_if_sure(sum, width, height, place.channel, to))
    resample_exactly(resizing, place, false);
}

/// For a tile with many doubts. Its sums are exact, unless its weights are not.
template <int active>
__device__ __attribute__((noinline)) void redo_tile(const Resizing& resizing, int plane, PictureTile tile,
                                                    DotLayout layout) {
  const Plane in = resizing.problem.in.plane(plane);
  const ImagePlan plan = resizing.plan(in.image);
  with_tile<active>(in, plan, tile, layout,
                    [&]<class Channels>(Channels, Stream& stream, const Tables<active>& tables, int top) {
                      constexpr int channels = Channels::value;
                      walk<LongSum, channels>(
                          stream, tables, layout, plan, tile, top,
                          [&](int y, const LongSum* sums, const int* /*lit_until*/) {
#pragma unroll
                            for (int i = 0; i < pixels_for(channels) * channels; ++i) {
                              const int x = i / channels * warp_size + lane_rank();
                              if (x < tile.width)
                                store_long(resizing, sums[i], tables.totals[x], tables.rows[y].total,
                                           tile.place(in, y, x * channels + i % channels));
                            }
                          });
                    });
}

template <int channels, int active>
__device__ void walk_in_doubles(const Resizing& resizing, const BlockWork& work, Stream& stream,
                                const Tables<active>& tables, const DotLayout& layout, int top,
                                const DoubleFinish& finish) {
  constexpr int pixels = pixels_for(channels);
  constexpr int samples = pixels * channels;
  const PictureTile& tile = work.tile;
  const auto column_of = [](int i) { return i / channels * warp_size + lane_rank(); };
  const SampleGrid out = resizing.picture(work.in.image);
  std::byte* own = out.at(tile.left + lane_rank(), tile.top, work.in.first_channel);
  double scales[pixels];
#pragma unroll
  for (int pixel = 0; pixel < pixels; ++pixel)
    scales[pixel] = __drcp_rn(tables.totals[lesser(column_of(pixel * channels), tile.width - 1)]);
  const auto emit = [&](int y, const double* sums, const int* lit_until) {
    double means[samples];
#pragma unroll
    for (int i = 0; i < samples; ++i) {
      const int channel = channels == 1 ? work.in.first_channel : i % channels;
      const double centred =
          fma(sums[i], tables.rows[y].reciprocal * scales[i / channels], -resizing.means[channel]);
      means[i] = fma(centred, resizing.reciprocals[channel], 0.0);
    }
    unsigned doubts = finish.store<uint8_t>(
        means, [&](int i) { return lit_until[i] > tables.rows[y].first; }, SampleSizes<uint8_t>::nothing_fine,
        0,
        [&]<class Bits>(Bits, int i) {
          return in_global<Bits>(out.beside(own, i / channels * warp_size, i % channels));
        },
        [&](int i) { return column_of(i) < tile.width; });
    own += out.pitch();
#pragma unroll 1
    for (; doubts != 0; doubts &= doubts - 1) {
      const int i = __ffs(static_cast<int>(doubts)) - 1;
      if (column_of(i) < tile.width) Doubts::add(y, column_of(i) * channels + i % channels);
    }
  };
  walk<double, channels>(stream, tables, layout, work.plan, tile, top, emit);
}

template <int active>
__global__ void PIXELPROOF_BOUNDS(warp_size, 12)
    resize_streaming_dots(const __grid_constant__ Resizing resizing, PictureTiling tiling, DotLayout layout,
                          const __grid_constant__ DoubleFinish finish) {
  const BlockWork work(resizing, tiling);
  if (work.tile.is_empty()) return;
  const Doubts doubts;
  with_tile<active>(work.in, work.plan, work.tile, layout,
                    [&]<class Channels>(Channels, Stream& stream, const Tables<active>& tables, int top) {
                      walk_in_doubles<Channels::value>(resizing, work, stream, tables, layout, top, finish);
                    });
  if (!Doubts::any()) return;
  if (Doubts::overflowed()) return redo_tile<active>(resizing, tiling.plane(), work.tile, layout);
  redo_together(resizing, tiling.plane(), work.tile, doubts);
}

DotLayout layout_of(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, int width,
                    int height) {
  DotLayout layout{width};
  int64_t starts = 0;
  int64_t inputs = 0;
  for (const ImagePlan& plan : plans) {
    const Axis& x = plan.x;
    const Axis& y = plan.y;
    layout.groups =
        greater<int>(layout.groups, ceil_div(lesser<int64_t>(x.most_taps(), x.inputs), group_taps));
    layout.limbs = greater(layout.limbs, (plan.weight_bits - plan.column_bits) / limb_bits + 1);
    starts = greater(starts, lesser<int64_t>(ceil_div((width - 1) * x.step, x.unit), x.inputs));
    inputs =
        greater(inputs, lesser<int64_t>(ceil_div((height - 1) * y.step, y.unit) + y.most_taps(), y.inputs));
  }
  const auto take = [&](int64_t bytes) {
    return std::exchange(layout.bytes, layout.bytes + ceil_div<int>(bytes, vector_bytes) * vector_bytes);
  };
  layout.slot_bytes = Stream::slot_bytes(
      static_cast<int>(starts + layout.groups * group_taps) * problem.in.plane_channels() + word_overreach);
  take(Stream::depth * layout.slot_bytes);
  layout.across = take(layout.groups * layout.limbs * width * sizeof(uint2));
  layout.down = take(inputs * (problem.filter == ResizeFilter::cubic ? 4 : 2) * sizeof(double));
  layout.rows = take((height + 1) * sizeof(RowEntry));
  layout.totals = take(width * sizeof(double));
  return layout;
}

bool takes_part(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  constexpr int most_bytes = 40 << 10;
  const auto fits = [](const ImagePlan& plan) {
    return plan.y.outputs <= plan.y.inputs && plan.y.step >= plan.y.unit && plan.has_exact_weights() &&
           greater(plan.x.most_taps(), plan.y.most_taps()) <= most_taps &&
           plan.weight_bits - plan.column_bits < most_limbs * limb_bits;
  };
  return PictureTiling::takes(problem, plans) && std::ranges::all_of(plans, fits) &&
         layout_of(problem, plans, warp_size, 2).bytes <= most_bytes;
}

bool accepts(const ResizeProblem& problem) {
  return problem.in.type == Type::u8 && has_short_pitches(problem.in) && holds_for_parts(problem, takes_part);
}

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  constexpr int usual_bytes = 12 << 10;
  constexpr int usual_inputs = 160;  // Rows under a tile.
  const Resizing resizing(problem, plans, context);
  const Batch out = covered_by_pictures(problem, plans);
  const auto kernel =
      problem.filter == ResizeFilter::cubic ? resize_streaming_dots<4> : resize_streaming_dots<2>;
  int width = warp_size * pixels_for(out.plane_channels());
  while (width > warp_size && layout_of(problem, plans, width, 1).bytes > usual_bytes) width /= 2;
  int tallest = 64;
  for (const ImagePlan& plan : plans)
    tallest = lesser<int64_t>(tallest, usual_inputs * plan.y.unit / plan.y.step + 1);
  int height = tallest;
  // Shorter tiles have smaller tables, so that more may fit.
  for (int round = 0; round < 2; ++round) {
    const int64_t resident =
        resident_blocks(context, kernel, warp_size, layout_of(problem, plans, width, height).bytes);
    height = lesser(strip_height(out, width * out.plane_channels(), resident, 1, tallest), tallest);
  }
  const DotLayout layout = layout_of(problem, plans, width, height);
  const PictureTiling tiling(out.planes(), out.widest, out.tallest, width, height);
  launch(context, {tiling.blocks(), warp_size, static_cast<std::size_t>(layout.bytes)}, kernel, resizing,
         tiling, layout, DoubleFinish(problem, plans));
}

const Registration streaming_dot(Variant<ResizeProblem>{
    .info =
        {.name = "streaming-dot",
         .idea = "Exact dot products sum along each row of bytes, and checked doubles go down, into any type "
                 "and layout.",
         .inputs =
             "u8 whose height does not grow, with up to 256 taps whose weights are whole numbers below 2^44",
         .takes_f16 = true},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::streaming_dot_resize
