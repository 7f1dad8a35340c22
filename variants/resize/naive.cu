#include "variants/resize/gather.cuh"

namespace pixelproof::naive_resize {
namespace {

const Registration naive(Variant<ResizeProblem>{
    .info = {.name = "naive",
             .idea = "Each thread gathers one output's taps in pairs of doubles; one left in doubt is redone "
                     "exactly.",
             .takes_f16 = true},
    .run = run_per_output<CheckedGather>,
});

}  // namespace
}  // namespace pixelproof::naive_resize
