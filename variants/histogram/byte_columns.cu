// A block has 32 columns of 256 counters, each in one bank. So no two lanes ever meet, even on a flat image.
//
//     column     0 1 2 | 3 4 5 | ...      each counts one channel
//     lane       0 1 2 | 3 4 5 | ...      at any moment, neighbours are at different channels,
//                2 0 1 | 5 3 4 | ...      and at the next byte they change places
#include "runtime/chained_launch.cuh"
#include "runtime/intrinsics.cuh"
#include "variants/histogram/bins.cuh"

namespace pixelproof::byte_columns_histogram {
namespace {

constexpr int levels = 256;
constexpr int in_flight = 4;

/// With three channels, two lanes rest.
template <int channels>
constexpr int lanes = warp_size / channels * channels;

__device__ bool is_one_level(uint4 bytes) {
  const unsigned first = __byte_perm(bytes.x, 0, 0);
  return ((bytes.x ^ first) | (bytes.y ^ first) | (bytes.z ^ first) | (bytes.w ^ first)) == 0;
}

template <int channels>
__device__ void count_segment(unsigned (&counters)[levels][warp_size], const uint8_t* row, int64_t bytes,
                              int64_t segment) {
  const auto head = static_cast<int>(lesser<int64_t>(-misalignment(row) & (vector_bytes - 1), bytes));
  const int64_t vectors = (bytes - head) / vector_bytes;
  const int64_t first = segment * in_flight * lanes<channels>;
  const int present =
      lane_rank() < lanes<channels>
          ? static_cast<int>(lesser<int64_t>(vectors - first, in_flight * lanes<channels>)) - lane_rank()
          : 0;
  const uint4* own = reinterpret_cast<const uint4*>(row + head) + first + lane_rank();
  uint4 loaded[in_flight];  // First to be evicted, so that they push no written lines out of the cache.
#pragma unroll
  for (int i = 0; i < in_flight; ++i)
    loaded[i] = i * lanes<channels> < present ? __ldcs(own + i * lanes<channels>) : uint4{};
  if (segment == 0) {
    const int64_t single =
        lane_rank() < vector_bytes ? lane_rank() : head + (vectors - 1) * vector_bytes + lane_rank();
    if (single < (lane_rank() < vector_bytes ? head : bytes))
      atomicAdd(&counters[row[single]][single % channels], 1U);
  }
  auto* memory = held_in_register(reinterpret_cast<std::byte*>(counters));
  unsigned columns[channels];
#pragma unroll
  for (int j = 0; j < channels; ++j)
    columns[j] = (lane_rank() / channels * channels + (head + lane_rank() + j) % channels) * sizeof(unsigned);
  // One dot product picks the byte out, and makes it an offset.
  const auto add = [&](unsigned word, int byte, unsigned column, unsigned count) {
    atomicAdd(
        reinterpret_cast<unsigned*>(memory + __dp4a(word, unsigned{sizeof counters[0]} << 8 * byte, column)),
        count);
  };
#pragma unroll
  for (int i = 0; i < in_flight; ++i) {
    if (i * lanes<channels> >= present) break;
    const unsigned words[] = {loaded[i].x, loaded[i].y, loaded[i].z, loaded[i].w};
    if (channels == 1 && is_one_level(loaded[i])) {
      add(words[0], 0, columns[0], vector_bytes);
      continue;
    }
#pragma unroll
    for (int j = 0; j < vector_bytes; ++j)
      add(words[j / 4], (channels % 2 == 0 ? j + lane_rank() : j) % 4, columns[j % channels], 1);
  }
}

template <int channels>
__global__ void PIXELPROOF_BOUNDS(1024, channels == 1 ? 2 : 1)
    count_bytes(HistogramProblem problem, Segments segments, Binning binning) {
  __shared__ alignas(vector_bytes) unsigned counters[levels][warp_size];
  __shared__ int bins[levels];
  for (unsigned i = threadIdx.x; i < sizeof counters / vector_bytes; i += blockDim.x)
    reinterpret_cast<uint4*>(counters)[i] = {};
  const Plane in = problem.in.plane(segments.plane());
  __syncthreads();
  if (threadIdx.x < levels) bins[threadIdx.x] = binning(threadIdx.x);
  segments.for_each(ceil_div(in.row_samples(), in_flight * lanes<channels> * vector_bytes), in.height,
                    [&](int64_t y, int64_t segment) {
                      count_segment<channels>(counters, in.row<uint8_t>(y), in.row_samples(), segment);
                    });
  follow_earlier_kernels();  // Only the counts are the last kernel's.
  __syncthreads();
  for (unsigned i = threadIdx.x; i < levels * channels; i += blockDim.x) {
    const unsigned level = i / channels;
    unsigned count = 0;
#pragma unroll 8
    for (int column = 0; column < lanes<channels>; column += channels)
      count += counters[level][(column + i) % lanes<channels>];
    const int bin = bins[level];
    if (count != 0 && bin >= 0)
      add_count(problem, in.image, in.first_channel + static_cast<int>(i % channels), bin, count);
  }
}

/// Unlike a fill, it lets the next kernel start early.
__global__ void clear_counts(int64_t* counts, int64_t length) {
  follow_earlier_kernels();
  if (const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < length) counts[index] = 0;
}

void run(const HistogramProblem& given, Context& context) {
  HistogramProblem problem = given;
  join_rows(problem.in);
  const auto length = static_cast<int64_t>(problem.count_bytes() / sizeof(int64_t));
  launch(context, {static_cast<unsigned>(ceil_div(length, 1024)), 1024}, clear_counts, problem.counts,
         length);
  const int threads = problem.in.pixels / problem.in.images < 1 << 18 ? 256 : 1024;
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    const auto kernel = count_bytes<channels.value>;
    const Segments segments(problem.in, in_flight * lanes<channels.value> * vector_bytes, threads,
                            resident_blocks(context, kernel, threads));
    launch_chained(context, {segments.blocks(problem.in), static_cast<unsigned>(threads)}, kernel, problem,
                   segments, Binning(problem));
  });
}

const Registration registered(Variant<HistogramProblem>{
    .info = {.name = "byte-columns",
             .idea = "Each lane counts bytes in a bank of its own; levels become bins only at the end.",
             .inputs = "u8"},
    .accepts = [](const HistogramProblem& problem) { return problem.in.type == Type::u8; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::byte_columns_histogram
