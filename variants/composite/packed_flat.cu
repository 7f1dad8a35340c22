// The batch is one array, and a thread has four pixels of it.
//
//     thread     0                     1
//     top      | rgba rgba rgba rgba | rgba ...     one 16-byte access for each layer, and one for the output
//
// With no rows or images to find, the first load is a few instructions from the start. That shows on one
// frame.
#include "variants/common/groups.cuh"
#include "variants/composite/packed_pixels.cuh"

namespace pixelproof::packed_flat_composite {
namespace {

constexpr int pixels = 4;
using Pixels4 = Group<unsigned, pixels>;

template <class Pixels>
__global__ void composite_flat(const unsigned* top, const unsigned* bottom, unsigned* out, int64_t count,
                               Pixels combine) {
  const int64_t first = (int64_t{blockIdx.x} * usual_threads + thread_rank()) * pixels;
  if (first + pixels <= count) {
    const Pixels4 above = Pixels4::load_aligned(top + first);
    const Pixels4 below = Pixels4::load_aligned(bottom + first);
    Pixels4 result;
#pragma unroll
    for (int i = 0; i < pixels; ++i) result.word(i) = combine(above.word(i), below.word(i));
    return result.store_aligned(out + first);
  }
#pragma unroll 1
  for (int64_t pixel = first; pixel < count; ++pixel) out[pixel] = combine(top[pixel], bottom[pixel]);
}

void run(const CompositeProblem& problem, Context& context) {
  const auto words = [](const Batch& batch) { return reinterpret_cast<unsigned*>(batch.first.data); };
  const auto blocks = static_cast<unsigned>(ceil_div(problem.out.pixels, usual_threads * pixels));
  with_alphas(problem, [&]<class Pixels>(Pixels combine) {
    launch(context, {blocks, usual_threads}, composite_flat<Pixels>, words(problem.top),
           words(problem.bottom), words(problem.out), problem.out.pixels, combine);
  });
}

const Registration packed_flat(Variant<CompositeProblem>{
    .info = {.name = "packed-flat",
             .idea = "The arithmetic of `packed`, on a batch that is one array of pixels.",
             .inputs =
                 "interleaved u8 with four channels and no mask, with no padding, from an aligned start",
             // The remainder corrects the reciprocal.
             .meant = {"inexact packed_pixels.cuh"}},
    .accepts =
        [](const CompositeProblem& problem) {
          return has_byte_pixels(problem) && is_flat(problem.top) && is_flat(problem.bottom) &&
                 is_flat(problem.out);
        },
    .run = run,
});

}  // namespace
}  // namespace pixelproof::packed_flat_composite
