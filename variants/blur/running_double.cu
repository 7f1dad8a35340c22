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

/// As the bits of floats: the largest magnitude so far, and less one, the finest unit that a sample needs.
struct Extremes {
  unsigned largest, finest;
};

/// What a block's walk has found.
struct Notes {
  Extremes extremes;
  unsigned doubts;
  int has_skipped;  ///< Whether it took a NaN or an infinity as 0.
  int stopped_at;   ///< The first row that is neither right nor listed.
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

template <class T>
class NonFiniteArithmetic : public ExactArithmetic {
 public:
  using Sample = T;
  using Sum = unsigned;

  __device__ explicit NonFiniteArithmetic(const Strip& strip) : out_(strip.plane.out) {}

  __device__ static Sum enter(float sample) { return infinities_in(sample); }
  __device__ static Sum leave(float sample) { return enter(sample); }

  __device__ void store(const Sum (&sums)[rows_per_step<Sum>], T* to, int /*y*/, int rows) const {
#pragma unroll
    for (int row = 0; row < rows_per_step<Sum>; ++row) {
      if (sums[row] != 0 && row < rows) *moved(to, row * out_.pitch) = mean_of_infinities<T>(sums[row]);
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
  static constexpr int step = rows_per_step<Sum>;

  __device__ explicit DoubleArithmetic(const Strip& strip) : strip_(strip), divide_(strip.plane.area()) {
    if (thread_rank() == 0)
      notes().extremes = own_, notes().doubts = notes().has_skipped = 0, notes().stopped_at = never;
  }

  __device__ double enter(float sample) {
    has_skipped_ |= skips_non_finite && !isfinite(sample);
    const unsigned magnitude = __float_as_uint(counted(sample)) & 0x7fffffff;
    // The value of its lowest bit; or for a power of two, between a half of that and all. A zero has none.
    const float unit = __uint_as_float(magnitude) - __uint_as_float(magnitude & (magnitude - 1));
    own_.largest = greater(own_.largest, magnitude);
    if (std::is_same_v<T, float>) own_.finest = lesser(own_.finest, __float_as_uint(unit) - 1);
    return counted(sample);
  }
  __device__ static double leave(float sample) { return counted(sample); }

  [[nodiscard]] __device__ bool stops(int y) const {
    const Extremes warp{greatest_among(all_lanes, own_.largest), least_among(all_lanes, own_.finest)};
    if (lane_rank() == 0) {
      atomicMax(&notes().extremes.largest, warp.largest);
      atomicMin(&notes().extremes.finest, warp.finest);
    }
    if (has_skipped_) atomicOr(&notes().has_skipped, 1);
    if (__syncthreads_or(notes().doubts > most_listed || own_.largest >= infinity_bits) == 0) return false;
    if (thread_rank() == 0) atomicMin(&notes().stopped_at, y);
    return true;
  }

  __device__ void store(const double (&sums)[step], T* to, int y, int rows) const {
    const Extremes extremes = notes().extremes;
    T means[step];
    if (sums_are_exact(extremes)) {
#pragma unroll
      for (int row = 0; row < step; ++row) means[row] = static_cast<T>(divide_(sums[row]));
    } else {
      const double error = error_bound(extremes);
      unsigned unsure = 0;
#pragma unroll
      for (int row = 0; row < step; ++row) {
        const double mean = divide_(sums[row]);
        means[row] = static_cast<T>(mean - error);
        if (row < rows && !same_bits(means[row], static_cast<T>(mean + error))) unsure |= 1U << row;
      }
      if (unsure != 0) list(unsure, y);
    }
    store_rows(to, strip_.plane.out.pitch, means, rows);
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

  /// Every sum is a multiple of the finest unit, so within 53 bits of that no addition rounds.
  [[nodiscard]] __device__ bool sums_are_exact(Extremes extremes) const {
    const Window window = strip_.plane.window;
    const int columns = window.width > widest_direct_sum ? strip_columns() : window.width;
    const int term_bits = 32 - __clz(columns * window.height - 1);
    const int lowest = extremes.finest < 0x7fffff ? -22 : static_cast<int>((extremes.finest + 1) >> 23);
    return static_cast<int>(extremes.largest >> 23) + 1 + term_bits - lowest <= 53;
  }

  /// Twice the first-order bound on a mean: each addition errs by 2^-53 of a partial sum of the largest
  /// samples.
  [[nodiscard]] __device__ double error_bound(Extremes extremes) const {
    const Window window = strip_.plane.window;
    const int down_the_column = 2 * (strip_.height + window.height);
    // A sample passes through two runs, the lanes' five steps, and the joins of up to four sections.
    constexpr int in_a_prefix = pixels_per_lane + 5 + pixels_per_lane + 4;
    const int along_the_row = (2 * in_a_prefix + 1) * (strip_columns() / window.width + 1);
    return 0x1p-52 * (down_the_column + along_the_row + 4) * __uint_as_float(extremes.largest);
  }

  const Strip& strip_;
  DoubleDivider divide_;
  /// Every `f16` is a multiple of 2^-24, which is seldom too fine.
  Extremes own_{0, std::is_same_v<T, float> ? 0xffffffff : bits_of(0x1p-24F) - 1};
  bool has_skipped_ = false;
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
    const BinnedWindow<T> sum(strip.plane, strip.problem.border, bins, tile.x + thread * strip.stride);
#pragma unroll 1
    for (int j = 0; j < window.height && has_one; ++j)
      sum.template add_row<1>(y - window.anchor_y + j, thread_rank() % team, team);
    __syncwarp();
    if (has_one && thread_rank() % team == 0) {
      sum.add_team(team);
      strip.plane.out.row<T>(y)[tile.x + thread * strip.stride] =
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
    const BinnedWindow<T> sum(strip.plane, strip.problem.border, bins, corner.x + x * strip.stride);
#pragma unroll 1
    for (int64_t y = corner.y - window.height + 1; y < end; ++y) {
      const int64_t top = y - window.anchor_y;
      sum.prefetch_row(top + window.height - 1 + rows_ahead);
      sum.template add_row<1>(top + window.height - 1);
      if (y < corner.y) continue;
      strip.plane.out.row<T>(y)[corner.x + x * strip.stride] = static_cast<T>(divide.to_odd(sum.sum()));
      sum.template add_row<-1>(top);
    }
    has_non_finite |= sum.has_met_non_finite();
  }
  return __syncthreads_or(has_non_finite) != 0;
}

template <class T>
__device__ void mend_tile(const BlurProblem& problem, const WindowedPlane& plane, const StripTiling& tiling,
                          Tile tile, int outputs, bool is_walked) {
  const BinShape bins(problem.window.common, strip_columns());
  const int end = static_cast<int>(tile.y) + rows_of(plane, tiling, tile);
  const Tile stop{tile.x, is_walked ? lesser(notes().stopped_at, end) : tile.y};
  const Strip rest{problem, plane, end - static_cast<int>(stop.y), tiling.stride};
  bool has_non_finite = is_walked && notes().extremes.largest >= infinity_bits;
  // Each walk's list is summed after it. As a loop, the kernel holds one copy of `sum_listed`.
#pragma unroll 1
  for (bool walks_again = !is_walked || (has_non_finite && notes().doubts <= most_listed);;
       is_walked = true, walks_again = false) {
    if (is_walked) sum_listed<T>(rest, bins, tile);
    if (!walks_again) break;
    walk_strip<DoubleArithmetic<T, true>>(rest, stop, outputs);
    __syncthreads();
    has_non_finite |= notes().has_skipped != 0;
  }
  if (const int y = notes().stopped_at; y < end)
    has_non_finite |= sum_rest<T>(rest, bins, {tile.x, y}, outputs, end);
  if (has_non_finite) walk_strip<NonFiniteArithmetic<T>>(rest, stop, outputs);
}

template <class T>
__global__ void PIXELPROOF_BOUNDS(widest_strip, 1)
    blur_running(BlurProblem problem, StripTiling tiling, Handover* handovers) {
  const WindowedPlane plane(problem, tiling);
  __shared__ int tiles_done;  // Registers are short.
  if (thread_rank() == 0) tiles_done = -1, notes().doubts = 0, notes().stopped_at = never;
  __syncthreads();
  if (plane.valid) {
    tiling.for_each_strip(plane.out, [&](Tile tile, int outputs) {
      if (needs_mending()) return;
      if (thread_rank() == 0) ++tiles_done;
      walk_strip<DoubleArithmetic<T>>({problem, plane, tiling.height(), tiling.stride}, tile, outputs);
      __syncthreads();
    });
  }
  if (thread_rank() == 0) handovers[blockIdx.x].tiles_done = needs_mending() ? tiles_done : never;
  if (needs_mending()) copy_notes(handovers[blockIdx.x].notes, notes());
}

template <class T, int most_threads>
__global__ void PIXELPROOF_BOUNDS(most_threads, most_threads == usual_threads ? 3 : 1)
    mend_tiles(BlurProblem problem, StripTiling tiling, const Handover* handovers) {
  int to_skip = handovers[blockIdx.x].tiles_done;
  if (to_skip == never) return;
  copy_notes(notes(), handovers[blockIdx.x].notes);
  const WindowedPlane plane(problem, tiling);
  tiling.for_each_strip(plane.out, [&](Tile tile, int outputs) {
    __syncthreads();
    if (to_skip <= 0) mend_tile<T>(problem, plane, tiling, tile, outputs, to_skip == 0);
    --to_skip;
  });
}

void run(const BlurProblem& problem, Context& context) {
  with_type_among(FloatTypes{}, problem.in.type, [&]<class T>(T) {
    auto [tiling, shape] = plan_strips<double>(problem, context, blur_running<T>);
    auto* handovers = context.scratch<Handover>(tiling.blocks());
    launch(context, shape, blur_running<T>, problem, tiling, handovers);
    const auto threads = static_cast<int>(shape.block.x);
    shape.shared_bytes = greater(shape.shared_bytes, BinShape(problem.window.common, threads).bytes());
    launch(context, shape,
           threads <= usual_threads ? mend_tiles<T, usual_threads> : mend_tiles<T, widest_strip>, problem,
           tiling, handovers);
  });
}

const Registration running_double(Variant<BlurProblem>{
    .info = {.name = "running-double",
             .idea = "Running sums in double, with an error bound; what it leaves in doubt is summed "
                     "exactly, in bins of exponents.",
             .inputs = "f32 and f16",
             .takes_f16 = true},
    .accepts = [](const BlurProblem& problem) { return is_floating(problem.in.type); },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::running_double_blur
