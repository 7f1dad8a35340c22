#include "runtime/chained_launch.cuh"
#include "variants/label/numbering.cuh"

namespace pixelproof {
namespace {

template <int threads>
__global__ void __launch_bounds__(threads) start_chunks(LabelProblem problem, RootCounts roots) {
  follow_earlier_kernels();
  const int64_t chunks = roots.shares.total(problem.out);
  const int64_t total = counts_to_starts<threads>(roots.chunks, chunks);
  const StatsRows table = StatsRows::of(problem);
  if (thread_rank() == 0 && table.count != nullptr) publish_count(table, total, problem.flag);
  if (problem.counts == nullptr) return;
  __syncthreads();
  for (int64_t image = thread_rank(); image < problem.out.images; image += blockDim.x) {
    const auto start_of = [&](int64_t index) {
      return index < problem.out.images ? *roots.of(problem.out.plane(static_cast<int>(index))) : total;
    };
    problem.counts[image] = static_cast<int>(start_of(image + 1) - start_of(image));
  }
}

}  // namespace

void start_labels(const LabelProblem& problem, const RootCounts& roots, Context& context) {
  with_flag(roots.shares.total(problem.out) > 4096, [&](auto many) {
    constexpr int threads = many.value ? 1024 : chunk_items;
    launch_chained(context, {1, threads}, start_chunks<threads>, problem, roots);
  });
}

void add_stats(const LabelProblem& problem, const RootCounts& roots, Context& context) {
  if (problem.stats.count == nullptr) return;
  const Keyed keyed = roots.keyed(problem);
  clear_rows(keyed, context);
  add_by_block_table(keyed, context);
  finish_rows(keyed, context);
}

}  // namespace pixelproof
