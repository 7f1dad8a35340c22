#include <algorithm>

#include "variants/histogram/bins.cuh"

namespace pixelproof::shared_copies_histogram {
namespace {

constexpr int threads = 512;
constexpr int per_lane = 12;  ///< So that a segment is whole pixels.

/// A block counts `span` bins. When that is not all, the grid's rows take a span each.
template <class T>
__global__ void PIXELPROOF_BOUNDS(threads, 2)
    count_in_copies(HistogramProblem problem, Segments segments, Binning binning, int span, int copies) {
  auto* counters = dynamic_shared<unsigned>();
  const Plane in = problem.in.plane(segments.plane());
  const int first_bin = static_cast<int>(blockIdx.y) * span;
  const int length = span * in.channels;
  for (int i = thread_rank(); i < length * copies; i += threads) counters[i] = 0;
  __syncthreads();
  segments.for_each(
      ceil_div(in.row_samples(), per_lane * warp_size), in.height, [&](int64_t y, int64_t segment) {
        const int64_t first = segment * per_lane * warp_size;
        const auto present =
            static_cast<int>(lesser<int64_t>(in.row_samples() - first, per_lane * warp_size));
        T samples[per_lane];
#pragma unroll
        for (int i = 0; i < per_lane; ++i)
          samples[i] = in.row<T>(y)[first + lesser(i * warp_size + lane_rank(), present - 1)];
#pragma unroll
        for (int i = 0; i < per_lane; ++i) {
          const int own = i * warp_size + lane_rank();
          const int channel = in.channels == 3 ? own % 3 : own & (in.channels - 1);
          const int bin = binning(samples[i]) - first_bin;
          if (own < present && bin >= 0 && bin < span)
            atomicAdd(&counters[(channel * span + bin) * copies + (lane_rank() & (copies - 1))], 1U);
        }
      });
  __syncthreads();
  for (int i = thread_rank(); i < length; i += threads) {
    unsigned count = 0;
    for (int copy = 0; copy < copies; ++copy) count += counters[i * copies + ((copy + i) & (copies - 1))];
    if (count != 0) add_count(problem, in.image, in.first_channel + i / span, first_bin + i % span, count);
  }
}

void run(const HistogramProblem& given, Context& context) {
  HistogramProblem problem = given;
  join_rows(problem.in);
  context.fill(problem.counts, 0, problem.count_bytes());
  const int channels = problem.in.plane_channels();
  const int most_counters = lesser<int>(24 << 10, most_shared_bytes() / sizeof(unsigned));
  const int passes = ceil_div(problem.bins, most_counters / channels);
  const int span = ceil_div(problem.bins, passes);
  // More copies than a block has samples for would only have to be cleared.
  const auto room = lesser<int64_t>(most_counters / 2, problem.in.pixels * channels / problem.in.images);
  const auto copies =
      static_cast<int>(std::bit_floor<uint64_t>(std::clamp<int64_t>(room / (span * channels), 1, warp_size)));
  const std::size_t shared = sizeof(unsigned) * span * channels * copies;
  with_type(problem.in.type, [&]<class T>(T) {
    const Segments segments(problem.in, per_lane * warp_size, threads,
                            resident_blocks(context, count_in_copies<T>, threads, shared));
    launch(context, {dim3(segments.blocks(problem.in), passes), threads, shared}, count_in_copies<T>, problem,
           segments, Binning(problem), span, copies);
  });
}

const Registration registered(Variant<HistogramProblem>{
    .info = {.name = "shared-copies",
             .idea = "A block counts in shared memory, with as many private copies for its lanes as fit.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::shared_copies_histogram
