// A tile is walked in doubles. What that leaves is mended by a second kernel, so the first needs few
// registers:
//
//     a few doubts         are listed, and each is summed exactly;
//     many doubts          stop the walk, and the rest of the tile is summed exactly;
//     a NaN or infinity    stops the walk. One more takes those as 0, and a last one finds their windows.
#include "variants/blur/binned_window.cuh"
#include "variants/blur/running_strip.cuh"

namespace pixelproof::running_double_blur {
namespace {

constexpr unsigned infinity_bits = 0x7f800000;
constexpr unsigned most_listed = 128;
constexpr int never = INT32_MAX;

/// The bits of the largest magnitude so far, and of the smallest that is not zero, less one.
struct Extremes {
  unsigned largest, smallest;
};

/// What a block's walk has found.
struct Notes {
  Extremes extremes;
  unsigned doubts;
  int stopped_at;  ///< The first row that is neither right nor listed.
  struct {
    std::uint16_t thread, y;  ///< The row's low bits: no tile has 2^16.
  } listed[most_listed];
};

__device__ Notes& notes() {
  __shared__ Notes shared;
  return shared;
}

__device__ bool needs_mending() { return notes().doubts != 0 || notes().stopped_at != never; }

/// A block leaves its first tile that needs mending, and all after it, to the same block of the second
/// kernel.
struct Handover {
  int tiles_done;  ///< `never` when all are.
  Notes notes;
};

/// The whole block copies them, but not the list's unwritten end.
__device__ void copy_notes(Notes& to, const Notes& from) {
  if (thread_rank() == 0)
    to.extremes = from.extremes, to.doubts = from.doubts, to.stopped_at = from.stopped_at;
  for (unsigned i = threadIdx.x; i < lesser(from.doubts, most_listed); i += blockDim.x)
    to.listed[i] = from.listed[i];
}

/// Counts infinities of each sign in 16 bits. A NaN is both.
template <class T>
class NonFiniteArithmetic : public ExactArithmetic {
 public:
  using Sample = T;
  using Sum = unsigned;

  __device__ explicit NonFiniteArithmetic(const Strip& strip) : out_(strip.plane.out) {}

  __device__ static Sum enter(float sample) {
    return (sample < INFINITY ? 0 : 1) + (sample > -INFINITY ? 0 : 1 << 16);
  }
  __device__ static Sum leave(float sample) { return enter(sample); }

  __device__ void store(const Sum (&sums)[rows_per_step], int64_t sample, int64_t y, int rows) const {
#pragma unroll
    for (int row = 0; row < rows_per_step; ++row) {
      if (sums[row] == 0 || row >= rows) continue;
      const bool has_positive = (sums[row] & 0xffff) != 0;
      out_.row<T>(y + row)[sample] = has_positive && sums[row] > 0xffff
                                         ? canonical_nan<T>()
                                         : static_cast<T>(has_positive ? INFINITY : -INFINITY);
    }
  }

 private:
  const Plane& out_;
};

template <class T, bool skips_non_finite = false>
class DoubleArithmetic {
 public:
  using Sample = T;
  using Sum = double;

  __device__ explicit DoubleArithmetic(const Strip& strip) : strip_(strip), divide_(strip.plane.area()) {
    if (thread_rank() == 0) notes().extremes = own_, notes().doubts = 0, notes().stopped_at = never;
  }

  __device__ double enter(float sample) {
    const unsigned magnitude = __float_as_uint(counted(sample)) & 0x7fffffff;
    own_ = {greater(own_.largest, magnitude), lesser(own_.smallest, magnitude - 1)};
    return counted(sample);
  }
  __device__ static double leave(float sample) { return counted(sample); }

  __device__ void share() {
    has_too_many_ = notes().doubts > most_listed;
    const Extremes warp{greatest_among(all_lanes, own_.largest), least_among(all_lanes, own_.smallest)};
    if (lane_rank() != 0) return;
    atomicMax(&notes().extremes.largest, warp.largest);
    atomicMin(&notes().extremes.smallest, warp.smallest);
  }

  [[nodiscard]] __device__ bool stops(int64_t y) const {
    if (!has_too_many_ && notes().extremes.largest < infinity_bits) return false;
    if (thread_rank() == 0) atomicMin(&notes().stopped_at, static_cast<int>(y));
    return true;
  }

  __device__ void store(const double (&sums)[rows_per_step], int64_t sample, int64_t y, int rows) const {
    const Extremes extremes = notes().extremes;
    const Plane& out = strip_.plane.out;
    const bool exact = sums_are_exact(extremes);
    if (exact && rows == rows_per_step) {
      auto* address = reinterpret_cast<std::byte*>(out.row<T>(y) + sample);
#pragma unroll
      for (int row = 0; row < rows_per_step; ++row, address += out.pitch)
        *reinterpret_cast<T*>(address) = static_cast<T>(divide_(sums[row]));
      return;
    }
    const double error = exact ? 0 : error_bound(extremes);
    unsigned unsure = 0;
#pragma unroll
    for (int row = 0; row < rows_per_step; ++row) {
      const double mean = divide_(sums[row]);
      const auto low = static_cast<T>(mean - error);
      if (row >= rows) break;
      out.row<T>(y + row)[sample] = low;
      if (!same_bits(low, static_cast<T>(mean + error))) unsure |= 1U << row;
    }
    if (unsure != 0) list(unsure, static_cast<int>(y));
  }

 private:
  __device__ static float counted(float sample) { return skips_non_finite && !isfinite(sample) ? 0 : sample; }

  __device__ static void list(unsigned rows, int y) {
    unsigned place = atomicAdd(&notes().doubts, __popc(rows));
    if (place + __popc(rows) > most_listed) atomicMin(&notes().stopped_at, y);
#pragma unroll 1
    for (; rows != 0 && place < most_listed; rows &= rows - 1, ++place)
      notes().listed[place] = {static_cast<std::uint16_t>(thread_rank()),
                               static_cast<std::uint16_t>(y + __ffs(static_cast<int>(rows)) - 1)};
  }

  /// Every sum is a multiple of the smallest sample's ULP. Within 51 bits of it, no addition rounds, and a
  /// mean that is no tie misses one by more than the division's error.
  [[nodiscard]] __device__ bool sums_are_exact(Extremes extremes) const {
    const int highest = static_cast<int>(extremes.largest >> 23);
    const Window window = strip_.plane.window;
    const int columns = window.width > widest_direct_sum ? strip_.shape.columns : window.width;
    const int term_bits = 32 - __clz(columns * window.height - 1);
    return highest - static_cast<int>(extremes.smallest >> 23) + std::numeric_limits<T>::digits + term_bits <=
           51;
  }

  /// Twice the first-order bound on a mean: each addition errs by 2^-53 of a partial sum of the largest
  /// samples.
  [[nodiscard]] __device__ double error_bound(Extremes extremes) const {
    const Window window = strip_.plane.window;
    const int down_the_column = 2 * (strip_.height + window.height);
    const int along_the_row =
        (4 * strip_.shape.pixels_per_lane + 14) * (strip_.shape.columns / window.width + 1);
    return 0x1p-52 * (down_the_column + along_the_row + 4) * __uint_as_float(extremes.largest);
  }

  const Strip& strip_;
  DoubleDivider divide_;
  Extremes own_{0, 0xffffffff};
  bool has_too_many_ = false;
};

/// The whole block sums the listed windows. Large ones are shared among lanes that would otherwise idle.
template <class T>
__device__ void sum_listed(const Strip& strip, BinShape bins, Tile tile) {
  const Window window = strip.plane.window;
  const auto count = static_cast<int>(lesser(notes().doubts, most_listed));
  int team = 1;
  while (team < warp_size && 2 * team * count <= bins.lanes && 4 * team < window.width) team *= 2;
#pragma unroll 1
  for (int first = 0; first < count && thread_rank() < bins.lanes; first += bins.lanes / team) {
    const int index = first + thread_rank() / team;
    const auto [thread, low_bits] = notes().listed[lesser(index, count - 1)];
    const int64_t y = tile.y + static_cast<std::uint16_t>(low_bits - tile.y);
    const bool has_one = index < count && y < notes().stopped_at;
    const BinnedWindow<T> sum(strip.plane, strip.problem.border, bins, tile.x + thread);
#pragma unroll 1
    for (int j = 0; j < window.height && has_one; ++j)
      sum.template add_row<1>(y - window.anchor_y + j, thread_rank() % team, team);
    __syncwarp();
    if (has_one && thread_rank() % team == 0) {
      sum.add_team(team);
      strip.plane.out.row<T>(y)[tile.x + thread] =
          static_cast<T>(DoubleDivider(strip.plane.area()).to_odd(sum.sum()));
    }
    __syncwarp();
  }
}

/// Each thread slides a window down from `corner`. Says whether any sample was not finite.
template <class T>
__device__ bool sum_rest(const Strip& strip, BinShape bins, Tile corner, int outputs, int end) {
  constexpr int rows_ahead = 4;
  const Window window = strip.plane.window;
  const DoubleDivider divide(strip.plane.area());
  bool has_non_finite = false;
#pragma unroll 1
  for (int x = thread_rank(); x < outputs && thread_rank() < bins.lanes; x += bins.lanes) {
    const BinnedWindow<T> sum(strip.plane, strip.problem.border, bins, corner.x + x);
#pragma unroll 1
    for (int64_t y = corner.y - window.height + 1; y < end; ++y) {
      const int64_t top = y - window.anchor_y;
      sum.prefetch_row(top + window.height - 1 + rows_ahead);
      sum.template add_row<1>(top + window.height - 1);
      if (y < corner.y) continue;
      strip.plane.out.row<T>(y)[corner.x + x] = static_cast<T>(divide.to_odd(sum.sum()));
      sum.template add_row<-1>(top);
    }
    has_non_finite |= sum.has_met_non_finite();
  }
  return __syncthreads_or(has_non_finite) != 0;
}

template <class T>
__device__ void mend_tile(const BlurProblem& problem, const WindowedPlane& plane, StripShape shape,
                          const Tiling& tiling, Tile tile, bool is_walked) {
  const BinShape bins(problem.window.common, shape.columns);
  const int outputs = outputs_of(plane, tiling, tile);
  const auto end = static_cast<int>(lesser<int64_t>(tile.y + tiling.height(), plane.out.height));
  const Tile stop{tile.x, is_walked ? lesser(notes().stopped_at, end) : tile.y};
  const Strip rest{problem, plane, shape, end - static_cast<int>(stop.y)};
  bool has_non_finite = !is_walked || notes().extremes.largest >= infinity_bits;
  // Each walk's list is summed after it. As a loop, the kernel holds one copy of `sum_listed`.
#pragma unroll 1
  for (bool walks_again = !is_walked || (has_non_finite && notes().doubts <= most_listed);;
       is_walked = true, walks_again = false) {
    if (is_walked) sum_listed<T>(rest, bins, tile);
    if (!walks_again) break;
    walk_strip<DoubleArithmetic<T, true>>(rest, stop, outputs);
    __syncthreads();
  }
  if (const int y = notes().stopped_at; y < end)
    has_non_finite |= sum_rest<T>(rest, bins, {tile.x, y}, outputs, end);
  if (has_non_finite) walk_strip<NonFiniteArithmetic<T>>(rest, stop, outputs);
}

template <class T>
__global__ void __launch_bounds__(widest_strip)
    blur_running(BlurProblem problem, StripShape shape, Tiling tiling, Handover* handovers) {
  const WindowedPlane plane(problem, tiling);
  __shared__ int tiles_done;  // Registers are short.
  if (thread_rank() == 0) tiles_done = -1, notes().doubts = 0, notes().stopped_at = never;
  __syncthreads();
  if (plane.valid) {
    tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
      if (needs_mending()) return;
      if (thread_rank() == 0) ++tiles_done;
      walk_strip<DoubleArithmetic<T>>({problem, plane, shape, tiling.height()}, tile,
                                      outputs_of(plane, tiling, tile));
      __syncthreads();
    });
  }
  if (thread_rank() == 0) handovers[blockIdx.x].tiles_done = needs_mending() ? tiles_done : never;
  if (needs_mending()) copy_notes(handovers[blockIdx.x].notes, notes());
}

template <class T, int most_threads>
__global__ void PIXELPROOF_BOUNDS(most_threads, most_threads == usual_threads ? 3 : 1)
    mend_tiles(BlurProblem problem, StripShape shape, Tiling tiling, const Handover* handovers) {
  int to_skip = handovers[blockIdx.x].tiles_done;
  if (to_skip == never) return;
  copy_notes(notes(), handovers[blockIdx.x].notes);
  const WindowedPlane plane(problem, tiling);
  tiling.for_each(plane.out.row_samples(), plane.out.height, [&](Tile tile) {
    __syncthreads();
    if (to_skip <= 0) mend_tile<T>(problem, plane, shape, tiling, tile, to_skip == 0);
    --to_skip;
  });
}

void run(const BlurProblem& problem, Context& context) {
  const StripShape shape = strip_shape(problem);
  const auto threads = static_cast<unsigned>(shape.columns);
  const std::size_t lines = lines_bytes(problem, sizeof(double));
  const std::size_t bins = BinShape(problem.window.common, shape.columns).bytes();
  with_type_among(FloatTypes{}, problem.in.type, [&]<class T>(T) {
    const Tiling tiling = strip_tiles(problem, context, blur_running<T>, lines);
    auto* handovers = context.scratch<Handover>(tiling.blocks());
    launch(context, {tiling.blocks(), threads, lines}, blur_running<T>, problem, shape, tiling, handovers);
    launch(context, {tiling.blocks(), threads, greater(lines, bins)},
           threads <= usual_threads ? mend_tiles<T, usual_threads> : mend_tiles<T, widest_strip>, problem,
           shape, tiling, handovers);
  });
}

const Registration running_double(Variant<BlurProblem>{
    .info = {.name = "running-double",
             .idea = "Running sums in double, with an error bound; what it leaves in doubt is summed "
                     "exactly, in bins of exponents.",
             .inputs = "f32 and f16",
             .takes_f16 = true},
    .accepts =
        [](const BlurProblem& problem) {
          return is_floating(problem.in.type) && strip_fits(problem, sizeof(double));
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::running_double_blur
