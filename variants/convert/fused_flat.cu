// With no rows or images to find, the first load is a few instructions from the start. That shows on one
// frame.
#include "variants/common/groups.cuh"
#include "variants/convert/fused_round.cuh"

namespace pixelproof {
namespace {

constexpr int group = 4;

template <class Out>
__global__ void convert_flat(const float* in, Out* out, int64_t count, float scale) {
  const int64_t first = (int64_t{blockIdx.x} * usual_threads + thread_rank()) * group;
  if (first + group <= count)
    return fused_round<Out>(Group<float, group>::load_aligned(in + first), scale).store_aligned(out + first);
#pragma unroll 1
  for (int64_t sample = first; sample < count; ++sample) out[sample] = fused_round<Out>(in[sample], scale);
}

template <class Out>
void run_to(const ConvertProblem& problem, Context& context) {
  const int64_t count = problem.out.pixels * problem.out.channels;
  launch(context, {static_cast<unsigned>(ceil_div(count, usual_threads * group)), usual_threads},
         convert_flat<Out>, reinterpret_cast<const float*>(problem.in.first.data),
         reinterpret_cast<Out*>(problem.out.first.data), count, problem.scale);
}

void run(const ConvertProblem& problem, Context& context) {
  problem.out.type == Type::u8 ? run_to<uint8_t>(problem, context) : run_to<std::uint16_t>(problem, context);
}

const Registration fused_flat(Variant<ConvertProblem>{
    .info = {.name = "fused-flat",
             .idea = "The arithmetic of `fused-round`, on a batch that is one array of samples.",
             .inputs = "those of `fused-round` that are interleaved, with no padding, from an aligned start",
             .aim = {{"to", "u8"}, {"to", "u16"}, {"divisor", ""}, {"offset", ""}, {"rounding", ""}}},
    .accepts =
        [](const ConvertProblem& problem) {
          return rounds_in_one_fma(problem) && is_flat(problem.in) && is_flat(problem.out);
        },
    .priority = [](const ConvertProblem&) { return 30; },
    .run = run,
});

}  // namespace
}  // namespace pixelproof
