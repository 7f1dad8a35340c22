#include "variants/border/placed.cuh"
#include "variants/common/flawed.cuh"

namespace pixelproof::pitch_ignored_border {
namespace {

struct PitchIgnored {
  __device__ static void at(const BorderProblem& problem, const Tiling& tiling, int64_t sample, int64_t y) {
    PlacedPlane plane(problem, tiling);
    plane.in.pitch = plane.in.row_samples();
    const Column<uint8_t> column(plane.in, problem.border, plane.source_sample(sample));
    plane.out.row<uint8_t>(y)[sample] = column[plane.source_row(problem.border, y)];
  }
};

const Registration registered(Variant<BorderProblem>{
    .info = flaw("pitch-ignored", "It steps through the input by the row's length, and not by its pitch.",
                 "tensors of u8, stored top down", "uninitialised"),
    .accepts =
        [](const BorderProblem& problem) {
          return problem.in.type == Type::u8 && problem.in.ragged == nullptr &&
                 problem.in.first.row_pitch > 0;
        },
    .run = run_per_sample<PitchIgnored>,
});

}  // namespace
}  // namespace pixelproof::pitch_ignored_border
