// How the kernels that count in shared memory divide a batch. Each plane has a few blocks, and each row a
// team of threads, as many as have four aligned vectors each.
//
//     row      s s | 0 | 1 | 2 | 0 | 1 | 2 | 0 | 1 | 2 | 0 | 1 | s      a team of three, and the singles
//
// Teams follow one another with no gap, so short rows leave no lane idle.
#pragma once

#include <algorithm>

#include <cooperative_groups.h>

#include "runtime/chained_launch.cuh"
#include "variants/histogram/bins.cuh"

namespace pixelproof {

/// A thread's vectors of one row. They all start at the same channel.
struct OwnVectors {
  static constexpr int most = 4;

  uint4 each[most];
  int present;
  unsigned first_sample;
};

class Shares {
 public:
  using Token = cooperative_groups::grid_group::arrival_token;

  /// Picks the size of block that leaves the busiest multiprocessor the least to do. A block clears and reads
  /// `counter_bytes`, and each plane is read `passes` times.
  template <class Kernel>
  Shares(const Batch& in, const Context& context, Kernel kernel, std::size_t counter_bytes,
         std::size_t dynamic_bytes, int passes = 1)
      : passes_(passes), dynamic_bytes_(dynamic_bytes) {
    const int64_t samples = int64_t{in.widest} * in.tallest * in.plane_channels();
    const int64_t bytes = samples * size_of(in.type);
    const int64_t planes = int64_t{in.planes()} * passes;
    const int64_t resident_threads =
        most_threads * resident_blocks(context, kernel, most_threads, dynamic_bytes);
    const int64_t most_resident = resident_blocks(context, kernel, least_threads, dynamic_bytes);
    int64_t least_cost = INT64_MAX;
    for (int threads = most_threads; threads >= least_threads; threads /= 2) {
      const int64_t resident = lesser(resident_threads / threads, most_resident);
      const auto useful = ceil_div<int64_t>(bytes, threads * OwnVectors::most * vector_bytes);
      // A block's counts stay below 2^32.
      const int64_t each = greater(lesser(resident / planes, useful), (samples >> 30) + 1);
      const int64_t turns = ceil_div(each * planes, context.multiprocessors());
      const int64_t running = threads * lesser(turns, resident / context.multiprocessors());
      // In the time of a byte. Too few threads cannot hide latency, a wave starts and ends idle, and the
      // blocks of a plane meet at a barrier and queue at its counts.
      const int64_t work = turns * (bytes / each + static_cast<int64_t>(counter_bytes) / 4);
      const int64_t cost = work * most_threads / lesser<int64_t>(running + 256, most_threads) +
                           ceil_div(each * planes, resident) * 65536 + (each > 1 ? 16384 + 128 * each : 0);
      // The smallest blocks are slow to read their counters, and only suit many small planes.
      if (cost >= least_cost || (threads == least_threads && planes < 2 * context.multiprocessors()))
        continue;
      least_cost = cost, threads_ = threads, by_blocks_ = IndexDivider(each);
      clears_together_ = each > 1 && each * planes <= resident;
    }
  }

  /// The kernel must call `start`, `await_counts` and then `deliver`.
  template <class... Parameters, class... Arguments>
  void launch_counting(Context& context, const HistogramProblem& problem, void (*kernel)(Parameters...),
                       const Arguments&... arguments) const {
    const LaunchShape shape{dim3(by_blocks_.divisor() * problem.in.planes(), passes_), threads_,
                            dynamic_bytes_};
    if (clears_together_) return launch_cooperative(context, shape, kernel, problem, *this, arguments...);
    if (!is_alone()) context.fill(problem.counts, 0, problem.count_bytes());
    launch(context, shape, kernel, problem, *this, arguments...);
  }

  [[nodiscard]] __device__ int plane() const { return static_cast<int>(by_blocks_.quotient(blockIdx.x)); }

  /// Calls `single(sample, channel)` and `vectors(own)` for this thread's share of the plane. Only
  /// the first `lanes` of a warp take part. A team is a multiple of the channels.
  template <class T, int lanes, class Single, class Vectors>
  __device__ void for_each(const Plane& in, Single single, Vectors vectors) const {
    constexpr int per_vector = vector_bytes / sizeof(T);
    const int64_t samples = in.row_samples();
    const auto needed =
        static_cast<unsigned>(samples / (per_vector * OwnVectors::most)) +
        (samples % (per_vector * OwnVectors::most) >= per_vector || samples < per_vector ? 1 : 0);
    const unsigned unit = in.channels * (needed > 1024 ? 8 : 1);  // Long rows are read in whole cache lines.
    const unsigned team = ceil_div(needed, unit) * unit;
    const unsigned per_block = blockDim.x / warp_size * lanes;
    const unsigned first = by_blocks_.remainder(blockIdx.x) * per_block + warp_rank() * lanes + lane_rank();
    const unsigned step = by_blocks_.divisor() * per_block;
    const unsigned down = step / team;
    const unsigned along = step % team;
    if (lane_rank() >= lanes) return;
    for (unsigned y = first / team, rank = first % team; y < static_cast<unsigned>(in.height);) {
      const T* row = in.row<T>(y);
      const auto head = static_cast<unsigned>(
          lesser<int64_t>((-misalignment(row) & (vector_bytes - 1)) / sizeof(T), samples));
      const auto whole = static_cast<unsigned>(static_cast<uint64_t>(samples - head) / per_vector);
      OwnVectors own{.present = 0, .first_sample = head + rank * per_vector};
#pragma unroll
      for (int i = 0; i < OwnVectors::most; ++i) {
        if (rank + i * team >= whole) continue;
        // First to be evicted, so that they push no written lines out of the cache.
        own.each[i] = __ldcs(reinterpret_cast<const uint4*>(row + head) + (rank + i * team));
        own.present = i + 1;
      }
      const unsigned singles = static_cast<unsigned>(samples) - whole * per_vector;
#pragma unroll 1
      for (unsigned i = rank; i < singles; i += team) {
        const int64_t index = i < head ? i : int64_t{whole} * per_vector + i;
        single(row[index],
               in.channels == 3 ? (i + (i < head ? 0 : whole % 3 * per_vector)) % 3 : i & (in.channels - 1));
      }
      vectors(own);
      y += down, rank += along;
      if (rank >= team) ++y, rank -= team;
    }
  }

  /// A barrier of the block. The grid clears the counts now, which saves a launch, and waits only later.
  [[nodiscard]] __device__ Token start(const HistogramProblem& problem) const {
    if (!clears_together_) {
      __syncthreads();
      return {};
    }
    const int64_t length = int64_t{problem.in.images} * problem.in.channels * problem.bins;
    const unsigned rank = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    const unsigned step = gridDim.x * gridDim.y * blockDim.x;
#pragma unroll 1
    for (int64_t i = rank; i < length; i += step) problem.counts[i] = 0;
    return cooperative_groups::this_grid().barrier_arrive();
  }

  /// A barrier of the block, after which the counts are clear, if they need to be.
  __device__ void await_counts(Token token) const {
    // NOLINTNEXTLINE(performance-move-const-arg): it takes only a temporary.
    clears_together_ ? cooperative_groups::this_grid().barrier_wait(std::move(token)) : __syncthreads();
  }

  /// Once for each of the plane's bins.
  __device__ void deliver(int64_t* total, unsigned count) const {
    if (is_alone()) {
      *total = count;
    } else if (count != 0) {
      atomicAdd(reinterpret_cast<unsigned long long*>(total), count);
    }
  }

 private:
  static constexpr int least_threads = 128;
  static constexpr int most_threads = 1024;

  /// A block that has a plane to itself stores its counts, and so nothing is cleared.
  [[nodiscard]] __host__ __device__ bool is_alone() const { return by_blocks_.divisor() == 1; }

  IndexDivider by_blocks_;
  unsigned threads_ = 0, passes_;
  std::size_t dynamic_bytes_;
  bool clears_together_ = false;
};

}  // namespace pixelproof
