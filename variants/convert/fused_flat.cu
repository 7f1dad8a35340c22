// The batch is one array, and a thread has 16 bytes of its wider type.
//
//     thread     0         1
//     f32      | a b c d | e f g h | ...
//     u8       | abcd    | efgh    | ...
//
// With no rows or images to find, the first load is a few instructions from the start. That shows on one
// frame.
#include "variants/common/groups.cuh"
#include "variants/convert/fused_round.cuh"

namespace pixelproof::fused_flat_convert {
namespace {

template <class In, class Out>
__global__ void convert_flat(const In* in, Out* out, int64_t count, float scale) {
  constexpr int group = fused_group<In, Out>;
  const int64_t first = (int64_t{blockIdx.x} * usual_threads + thread_rank()) * group;
  if (first + group <= count)
    return fused_round<Out>(Group<In, group>::load_aligned(in + first), scale).store_aligned(out + first);
#pragma unroll 1
  for (int64_t sample = first; sample < count; ++sample) out[sample] = fused_round<Out>(in[sample], scale);
}

void run(const ConvertProblem& problem, Context& context) {
  const int64_t count = problem.out.pixels * problem.out.channels;
  with_fused_types(problem, [&]<class In, class Out>(In, Out) {
    launch(context,
           {static_cast<unsigned>(ceil_div(count, usual_threads * fused_group<In, Out>)), usual_threads},
           convert_flat<In, Out>, reinterpret_cast<const In*>(problem.in.first.data),
           reinterpret_cast<Out*>(problem.out.first.data), count, problem.scale);
  });
}

const Registration fused_flat(Variant<ConvertProblem>{
    .info = {.name = "fused-flat",
             .idea = "The arithmetic of `fused-round`, on a batch that is one array of samples.",
             .inputs = "those of `fused-round` that are interleaved, with no padding, from an aligned start",
             .aim = {{"to", "u8"},
                     {"to", "u16"},
                     {"to", "f16"},
                     {"to", "f32"},
                     {"divisor", ""},
                     {"offset", ""},
                     {"rounding", ""}},
             .takes_f16 = true},
    .accepts =
        [](const ConvertProblem& problem) {
          return rounds_in_one_fma(problem) && is_flat(problem.in) && is_flat(problem.out);
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::fused_flat_convert
