// With no rows or images to find, the first load is a few instructions from the start. That shows on one
// frame.
#include "variants/common/groups.cuh"
#include "variants/convert/fused_round.cuh"

namespace pixelproof {
namespace {

constexpr int group = 4;
constexpr int groups_per_thread = 2;
constexpr int step = usual_threads * group;
constexpr int block_samples = groups_per_thread * step;
using Floats = Group<float, group>;

template <class Out>
__global__ void convert_flat(const float* in, Out* out, int64_t count, float scale) {
  const int64_t first = int64_t{blockIdx.x} * block_samples + thread_rank() * group;
  Floats loaded[groups_per_thread];
#pragma unroll
  for (int own = 0; own < groups_per_thread; ++own) {
    if (const int64_t at = first + own * step; at + group <= count)
      loaded[own] = Floats::load_aligned(in + at);
  }
#pragma unroll
  for (int own = 0; own < groups_per_thread; ++own) {
    int64_t at = first + own * step;
    if (at + group <= count) {
      fused_round<Out>(loaded[own], scale).store_aligned(out + at);
      continue;
    }
#pragma unroll 1
    for (; at < count; ++at) out[at] = fused_round<Out>(in[at], scale);
  }
}

template <class Out>
void run_to(const ConvertProblem& problem, Context& context) {
  const int64_t count = problem.out.pixels * problem.out.channels;
  launch(context, {static_cast<unsigned>(ceil_div(count, block_samples)), usual_threads}, convert_flat<Out>,
         reinterpret_cast<const float*>(problem.in.first.data),
         reinterpret_cast<Out*>(problem.out.first.data), count, problem.scale);
}

void run(const ConvertProblem& problem, Context& context) {
  problem.out.type == Type::u8 ? run_to<uint8_t>(problem, context) : run_to<std::uint16_t>(problem, context);
}

const Registration fused_flat(Variant<ConvertProblem>{
    .info = {.name = "fused-flat",
             .idea = "The arithmetic of `fused-round`, on a batch that is one array of samples.",
             .inputs = "those of `fused-round` that are interleaved, with no padding, from an aligned start"},
    .accepts =
        [](const ConvertProblem& problem) {
          return rounds_in_one_fma(problem) && is_flat(problem.in) && is_flat(problem.out);
        },
    .priority = [](const ConvertProblem&) { return 30; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof
