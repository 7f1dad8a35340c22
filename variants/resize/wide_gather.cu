#include <algorithm>

#include "variants/resize/gather.cuh"

namespace pixelproof::wide_gather_resize {
namespace {

struct ExactGather {
  __device__ static void at(const Resizing& resizing, OutputPlace place) {
    resample_exactly(resizing, place, false);
  }
};

bool has_few_taps(const ResizeProblem& problem) {
  const double samples = static_cast<double>(problem.out.pixels) * problem.out.channels;
  return std::ranges::all_of(plans_of(problem), [&](const ImagePlan& plan) {
    return samples * static_cast<double>(plan.x.most_taps()) * static_cast<double>(plan.y.most_taps()) <=
           4096;
  });
}

const Registration wide_gather(Variant<ResizeProblem>{
    .info = {.name = "wide-gather",
             .idea = "Each thread gathers one output's taps, in wide numbers that never round.",
             .inputs = "up to 4,096 taps in all: it is the others' last resort, by itself",
             .takes_f16 = true},
    .accepts = has_few_taps,
    .run = run_per_output<ExactGather>,
});

}  // namespace
}  // namespace pixelproof::wide_gather_resize
