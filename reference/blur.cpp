#include "reference/blur.hpp"

#include "ops/operators/blur.hpp"
#include "reference/ball_sums.hpp"
#include "reference/border.hpp"
#include "reference/f32_error.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof::reference {
namespace {

/// Exact addition is associative, so a window is the sum of its columns.
template <class Array>
Array box_sums(const Array& samples, int width, int height) {
  Array columns = Array::Zero(samples.rows() - height + 1, samples.cols());
  for (int j = 0; j < height; ++j) columns += samples.middleRows(j, columns.rows());
  Array sums = Array::Zero(columns.rows(), columns.cols() - width + 1);
  for (int i = 0; i < width; ++i) sums += columns.middleCols(i, sums.cols());
  return sums;
}

}  // namespace

Exact window_sums(const Exact& samples, int width, int height) {
  Exact sums(0, 0);
  sums.finite = box_sums(samples.finite, width, height);
  sums.non_finite = box_sums(samples.non_finite, width, height);
  return sums;
}

std::vector<Exact> blur(const Image& in, const Window& window, const Border& border, const Region& region) {
  std::vector<Exact> channels = under_windows(in, border, region, window);
  for (Exact& channel : channels) {
    channel = window_sums(channel, window.width, window.height);
    channel.finite /= Rational(window.width * window.height);
  }
  return channels;
}

}  // namespace pixelproof::reference

namespace pixelproof::blur_op {
namespace {

using reference::Ball;
using reference::Balls;
using reference::Exact;
using reference::F32Error;
using reference::Terms;

/// For a sum in any order: each sample is converted and added, and the sum is scaled in up to two steps.
F32Error f32_error(const Job& job) { return {area_of(job.flags), 0, area_of(job.flags) + 2}; }

class BlurDefinition final : public PixelDefinition {
 public:
  BlurDefinition() : PixelDefinition(BlurProblem::op) {}

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    return reference::blur(job.inputs[0], window_of(job.flags),
                           parameter::whole_border(job.flags, job.inputs[0].type), region);
  }

  [[nodiscard]] Balls balls(const Job& job, const Region& region) const override {
    const Ball area = area_of(job.flags);
    Balls means = box_sum_balls(reference::padded_for_windows(job, region, window_of(job.flags)),
                                window_of(job.flags), Terms::as_they_are);
    for (Ball& each : means) each = each / area;
    return means;
  }

  [[nodiscard]] std::vector<Exact> error_bound(const Job& job, const Region& region) const override {
    const Window window = window_of(job.flags);
    std::vector<Exact> bounds =
        reference::exactly(reference::padded_for_windows(job, region, window_of(job.flags)));
    for (Exact& bound : bounds) {
      bound.finite = bound.finite.abs();
      bound = f32_error(job).of(reference::window_sums(bound, window.width, window.height).finite);
    }
    return bounds;
  }

  [[nodiscard]] Balls error_bound_balls(const Job& job, const Region& region) const override {
    return f32_error(job).of(box_sum_balls(reference::padded_for_windows(job, region, window_of(job.flags)),
                                           window_of(job.flags), Terms::magnitudes));
  }
};

const bool defined = define(std::make_unique<BlurDefinition>());

}  // namespace
}  // namespace pixelproof::blur_op
