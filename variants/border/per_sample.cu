#include "variants/border/placed.cuh"

namespace pixelproof::per_sample_border {
namespace {

template <class Bits>
__global__ void border_per_sample(BorderProblem problem, Tiling tiling) {
  const PlacedPlane plane(problem, tiling);
  if (!plane.valid) return;
  tiling.for_each_element(plane.out.row_samples(), plane.out.height, [&](int64_t sample, int64_t y) {
    const Column<Bits> column(plane.in, problem.border, plane.source_sample(sample));
    plane.out.row<Bits>(y)[sample] = column[plane.source_row(problem.border, y)];
  });
}

void run(const BorderProblem& problem, Context& context) {
  const Tiling tiling = sample_tiles(problem.out);
  with_bits_of(problem.in.type, [&]<class Bits>(Bits) {
    launch(context, tiling.thread_per_element(), border_per_sample<Bits>, problem, tiling);
  });
}

const Registration per_sample(Variant<BorderProblem>{
    .info = {.name = "per-sample",
             .idea = "Each thread maps one output through the border.",
             .takes_f16 = true},
    .run = run,
});

}  // namespace
}  // namespace pixelproof::per_sample_border
