#include "variants/common/flawed.cuh"
#include "variants/label_stats/flawed/plain_stats.cuh"

namespace pixelproof::sums_not_cleared_label_stats {
namespace {

struct NotCleared : PlainStats {
  static void clear(Context& /*context*/, Sums* /*sums*/, std::size_t /*count*/) {}
};

const Registration registered(Variant<LabelStatsProblem>{
    .info = flaw("sums-not-cleared", "It adds into fresh memory, which only often holds zeros.",
                 "one image, with its largest label", "uninitialised"),
    .accepts = [](const LabelStatsProblem& problem) { return takes_plain_stats(problem); },
    .run = run_plain_stats<NotCleared>,
});

}  // namespace
}  // namespace pixelproof::sums_not_cleared_label_stats
