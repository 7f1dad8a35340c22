// A block has 32 columns of 256 counters, each in one bank. So no two lanes ever meet, even on a flat image.
//
//     column     0 1 2 | 3 4 5 | ...      each counts one channel
//     lane       0 1 2 | 3 4 5 | ...      at any moment, neighbours are at different channels,
//                2 0 1 | 5 3 4 | ...      and at the next byte they change places
#include "runtime/intrinsics.cuh"
#include "variants/histogram/shares.cuh"

namespace pixelproof::byte_columns_histogram {
namespace {

constexpr int levels = 256;

/// With three channels, two lanes rest.
template <int channels>
constexpr int lanes = warp_size / channels * channels;

/// Whether a block gathers its levels' counts by bin, since adding in global memory is slow.
__host__ __device__ bool merges(const HistogramProblem& problem) { return problem.bins <= levels; }

__device__ bool is_one_level(uint4 bytes) {
  const unsigned first = __byte_perm(bytes.x, 0, 0);
  return ((bytes.x ^ first) | (bytes.y ^ first) | (bytes.z ^ first) | (bytes.w ^ first)) == 0;
}

template <int channels>
__device__ void count_vectors(std::byte* counters, const OwnVectors& own) {
  unsigned columns[channels];
#pragma unroll
  for (int j = 0; j < channels; ++j) {
    const unsigned sample = own.first_sample + j + (channels % 2 == 0 ? lane_rank() : 0);
    columns[j] = (lane_rank() / channels * channels + sample % channels) * sizeof(unsigned);
  }
  // One dot product picks the byte out, and makes it an offset.
  const auto add = [&](unsigned word, int byte, unsigned column, unsigned count) {
    constexpr unsigned level_bytes = warp_size * sizeof(unsigned);
    atomicAdd(reinterpret_cast<unsigned*>(counters + __dp4a(word, level_bytes << 8 * byte, column)), count);
  };
#pragma unroll
  for (int i = 0; i < OwnVectors::most; ++i) {
    if (i >= own.present) break;
    const unsigned words[] = {own.each[i].x, own.each[i].y, own.each[i].z, own.each[i].w};
    if (channels == 1 && is_one_level(own.each[i])) {
      add(words[0], 0, columns[0], vector_bytes);
      continue;
    }
#pragma unroll
    for (int j = 0; j < vector_bytes; ++j)
      add(words[j / 4], (channels % 2 == 0 ? j + lane_rank() : j) % 4, columns[j % channels], 1);
  }
}

template <int channels>
__global__ void PIXELPROOF_BOUNDS(1024, 1)
    count_bytes(HistogramProblem problem, Shares shares, Binning binning) {
  __shared__ alignas(vector_bytes) unsigned counters[levels][warp_size];
  Plane in = problem.in.plane(shares.plane());
  in.channels = channels;
  for (unsigned i = threadIdx.x; i < sizeof counters / vector_bytes; i += blockDim.x)
    reinterpret_cast<uint4*>(counters)[i] = {};
  __shared__ unsigned merged[channels * levels];
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < channels * levels; i += blockDim.x) merged[i] = 0;
  const Shares::Token token = shares.start(problem);
  __shared__ int bins[levels];
#pragma unroll 1
  for (unsigned level = threadIdx.x; level < levels; level += blockDim.x) bins[level] = binning(level);
  auto* memory = held_in_register(reinterpret_cast<std::byte*>(counters));
  shares.for_each<uint8_t, lanes<channels>>(
      in,
      [&](uint8_t sample, unsigned channel) {
        atomicAdd(&counters[sample][lane_rank() / channels * channels + channel], 1U);
      },
      [&](const OwnVectors& own) { count_vectors<channels>(memory, own); });
  shares.await_counts(token);
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < levels * channels; i += blockDim.x) {
    const unsigned level = i / channels;
    unsigned count = 0;
#pragma unroll 8
    for (int column = 0; column < lanes<channels>; column += channels)
      count += counters[level][(column + i) % lanes<channels>];
    const int bin = bins[level];
    if (count == 0 || bin < 0) continue;
    const auto channel = static_cast<int>(i % channels);
    if (merges(problem)) {
      atomicAdd(&merged[channel * problem.bins + bin], count);
    } else {
      add_count(problem, in.image, in.first_channel + channel, bin, count);
    }
  }
  if (!merges(problem)) return;
  __syncthreads();
#pragma unroll 1
  for (int i = thread_rank(); i < channels * problem.bins; i += static_cast<int>(blockDim.x))
    shares.deliver(problem.counts_of(in.image, in.first_channel) + i, merged[i]);
}

void run(const HistogramProblem& given, Context& context) {
  HistogramProblem problem = given;
  join_rows(problem.in);
  if (!merges(problem)) context.fill(problem.counts, 0, problem.count_bytes());
  with_channels(problem.in.plane_channels(), [&](auto channels) {
    const auto kernel = count_bytes<channels.value>;
    Shares(problem.in, context, kernel, levels * warp_size * sizeof(unsigned), 0)
        .launch_counting(context, problem, kernel, Binning(problem));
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
