#include "reference/convert.hpp"

#include "ops/operators/convert.hpp"
#include "reference/border.hpp"
#include "reference/f32_error.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof::reference {

std::vector<Exact> convert(const Image& in, const ConvertParameters& parameters) {
  std::vector<Exact> channels = exactly(in);
  for (Exact& channel : channels) {
    channel.finite = Rational(parameters.scale) * channel.finite / Rational(parameters.divisor) +
                     Rational(parameters.offset);
    channel.non_finite *= parameters.scale;
  }
  return channels;
}

Balls convert_balls(const Image& in, const ConvertParameters& parameters) {
  Balls values(in.samples());
  for (std::int64_t sample = 0; sample < in.samples(); ++sample)
    values[sample] = Ball(parameters.scale) * in.get(sample) / parameters.divisor + parameters.offset;
  return values;
}

}  // namespace pixelproof::reference

namespace pixelproof::convert_op {
namespace {

using reference::Balls;
using reference::Exact;
using reference::F32Error;

/// The input and the divisor are converted, then come a multiply, a divide and an add.
F32Error f32_error(const ConvertParameters& parameters) { return {parameters.divisor, parameters.offset, 6}; }

class ConvertDefinition final : public PixelDefinition {
 public:
  ConvertDefinition() : PixelDefinition(ConvertProblem::op) {}

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    return reference::convert(job.inputs[0].cropped(region), parameters_of(job.flags));
  }

  [[nodiscard]] Balls balls(const Job& job, const Region& region) const override {
    return reference::convert_balls(job.inputs[0].cropped(region), parameters_of(job.flags));
  }

  [[nodiscard]] std::vector<Exact> error_bound(const Job& job, const Region& region) const override {
    const ConvertParameters parameters = parameters_of(job.flags);
    std::vector<Exact> bounds = reference::exactly(job.inputs[0].cropped(region));
    for (Exact& bound : bounds)
      bound = f32_error(parameters).of(bound.finite.abs() * reference::Rational(std::fabs(parameters.scale)));
    return bounds;
  }

  [[nodiscard]] Balls error_bound_balls(const Job& job, const Region& region) const override {
    const ConvertParameters parameters = parameters_of(job.flags);
    Balls products = reference::convert_balls(job.inputs[0].cropped(region), {parameters.scale});
    for (reference::Ball& each : products) each.middle = std::fabs(each.middle);
    return f32_error(parameters).of(products);
  }
};

const bool defined = define(std::make_unique<ConvertDefinition>());

}  // namespace
}  // namespace pixelproof::convert_op
