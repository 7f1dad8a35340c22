#include "ops/operators/binning.hpp"

#include "reference/border.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof::binning_op {
namespace {

using reference::Exact;

class BinningDefinition final : public PixelDefinition {
 public:
  BinningDefinition() : PixelDefinition(BinningProblem::op) {}

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    const Image& in = job.inputs[0];
    const std::int64_t side = factor(job.flags);
    std::vector<Exact> means(in.channels, Exact(region.height, region.width));
    for (std::int64_t y = 0; y < region.height; ++y) {
      for (std::int64_t x = 0; x < region.width; ++x) {
        const std::int64_t left = (region.x + x) * side;
        const std::int64_t top = (region.y + y) * side;
        const std::vector<Exact> block = reference::exactly(
            in.cropped({left, top, std::min(side, in.width - left), std::min(side, in.height - top)}));
        for (int channel = 0; channel < in.channels; ++channel) {
          means[channel].finite(y, x) = block[channel].finite.sum() / block[channel].finite.size();
          means[channel].non_finite(y, x) = block[channel].non_finite.sum();
        }
      }
    }
    return means;
  }
};

const bool defined = define(std::make_unique<BinningDefinition>());

}  // namespace
}  // namespace pixelproof::binning_op
