// A block counts in shared memory. Each bin has a few copies, so that fewer lanes meet in a bank.
//
//     channel 0   | bin 0 x copies | bin 1 x copies | ... | spare x copies |
//     channel 1   | ...                                      takes the samples that are not counted
//
// When the bins do not all fit, the grid's rows take a span of them each.
#include "runtime/intrinsics.cuh"
#include "variants/histogram/places.cuh"
#include "variants/histogram/shares.cuh"

namespace pixelproof::shared_copies_histogram {
namespace {

struct Counters {
  [[nodiscard]] __host__ __device__ int length(int channels) const { return channels * (span + 1) * copies; }

  int span, copies;
};

template <class T, class Places>
__global__ void PIXELPROOF_BOUNDS(1024, 1)
    count_in_copies(HistogramProblem problem, Shares shares, Places given, Counters layout) {
  constexpr int per_vector = vector_bytes / sizeof(T);
  constexpr int unrolled = std::is_same_v<Places, FloatPlaces> ? OwnVectors::most : 1;
  const Plane in = problem.in.plane(shares.plane());
  const int first_bin = static_cast<int>(blockIdx.y) * layout.span;
  const auto threads = static_cast<int>(blockDim.x);
#pragma unroll 1
  for (int i = thread_rank(); 4 * i < layout.length(in.channels); i += threads)
    dynamic_shared<uint4>()[i] = {};
  const Shares::Token token = shares.start(problem);

  auto* counters = held_in_register(dynamic_shared<unsigned>());
  const Places places = given.held();
  const unsigned bin_bytes = layout.copies * sizeof(unsigned);
  const auto own_copies = [&](unsigned channel) {
    return (channel * (layout.span + 1) * layout.copies + (lane_rank() & (layout.copies - 1))) *
           unsigned{sizeof(unsigned)};
  };
  const auto add = [&](unsigned offset, unsigned bin) {
    atomicAdd(
        reinterpret_cast<unsigned*>(reinterpret_cast<std::byte*>(counters) + (offset + bin * bin_bytes)), 1U);
  };
  shares.for_each<T, warp_size>(
      in,
      [&](T sample, unsigned channel) {
        unsigned bins[1];
        places.find({sample}, first_bin, layout.span, bins);
        add(own_copies(channel), bins[0]);
      },
      [&](OwnVectors own) {
        unsigned offsets[per_vector];
        unsigned channel = own.first_sample - over_channels(own.first_sample, in.channels) * in.channels;
#pragma unroll
        for (int j = 0; j < per_vector; ++j) {
          offsets[j] = j < 4 ? own_copies(channel) : (in.channels == 3 ? offsets[j % 3] : offsets[j % 4]);
          channel = channel + 1 == static_cast<unsigned>(in.channels) ? 0 : channel + 1;
        }
#pragma unroll unrolled
        for (int i = 0; i < OwnVectors::most; ++i) {
          if (i >= own.present) break;
          const auto group = __builtin_bit_cast(Group<T, per_vector>, own.each[0]);
          T samples[per_vector];
#pragma unroll
          for (int j = 0; j < per_vector; ++j) samples[j] = group[j];
          unsigned bins[per_vector];
          places.find(samples, first_bin, layout.span, bins);
#pragma unroll
          for (int j = 0; j < per_vector; ++j) add(offsets[j], bins[j]);
#pragma unroll
          for (int j = 1; j < OwnVectors::most; ++j) own.each[j - 1] = own.each[j];
        }
      });

  shares.await_counts(token);
  const int bins = lesser(layout.span, problem.bins - first_bin);
#pragma unroll 1
  for (int i = thread_rank(); i < bins * in.channels; i += threads) {
    const int channel = (i >= bins ? 1 : 0) + (i >= 2 * bins ? 1 : 0) + (i >= 3 * bins ? 1 : 0);
    const int bin = i - channel * bins;
    const unsigned* copies = counters + (channel * (layout.span + 1) + bin) * layout.copies;
    unsigned count = 0;
#pragma unroll 4
    for (int copy = 0; copy < layout.copies; ++copy) count += copies[(copy + i) & (layout.copies - 1)];
    shares.deliver(problem.counts_of(in.image, in.first_channel + channel) + first_bin + bin, count);
  }
}

/// All that a block can have, since each further span reads the images again.
int most_counters() { return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) / vector_bytes * 4; }

void run(const HistogramProblem& given, Context& context) {
  HistogramProblem problem = given;
  join_rows(problem.in);
  const int channels = problem.in.plane_channels();
  const int passes = ceil_div(problem.bins, most_counters() / channels - 1);
  Counters layout{ceil_div(problem.bins, passes), 1};
  constexpr int most_with_copies = 257 * warp_size;  // 256 bins and the spare, in every bank.
  // More copies than a block has samples for would only have to be cleared.
  const int64_t samples_each =
      problem.in.pixels * problem.in.channels / greater(problem.in.planes(), context.multiprocessors());
  const auto room = lesser<int64_t>(most_with_copies, samples_each / 32);
  layout.copies = static_cast<int>(
      std::bit_floor<uint64_t>(std::clamp<int64_t>(room / layout.length(channels), 1, warp_size)));
  const std::size_t shared = vector_bytes * ceil_div<std::size_t>(layout.length(channels), 4);
  with_type(problem.in.type, [&]<class T>(T) {
    const auto count_by = [&]<class Places>(const Places& places) {
      const auto kernel = count_in_copies<T, Places>;
      Shares(problem.in, context, kernel, shared, shared, passes)
          .launch_counting(context, problem, kernel, places, layout);
    };
    FloatPlaces::are_right_for(problem) ? count_by(FloatPlaces(problem)) : count_by(BoundedPlaces(problem));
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
