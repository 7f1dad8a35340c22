#include <bit>
#include <climits>
#include <map>
#include <memory>

#include "proptests/diagnose/linear_lineup.hpp"

namespace pixelproof {
namespace {

/// Whether a double holds every sum, so that the definition has nothing to add.
bool is_exact_in_doubles(const Linear& kernel, Type input) {
  int bits = traits_of(input).digits;
  for (const Grid& pass : kernel.passes) {
    double magnitude = 0;
    int last = INT_MAX;
    for (const double weight : pass.values) {
      if (weight == 0) continue;
      magnitude += std::fabs(weight);
      const int exponent = std::ilogb(weight) - 52;
      last = std::min(
          last,
          exponent + std::countr_zero(static_cast<std::uint64_t>(std::ldexp(std::fabs(weight), -exponent))));
    }
    if (magnitude > 0) bits += std::ilogb(magnitude) + 1 - last;
  }
  return !is_floating(input) && bits <= 50 && kernel.offset == std::trunc(kernel.offset);
}

}  // namespace

Staged linear_stages(const PixelDefinition& definition, Linear (*linear)(const Job&), const Job& job,
                     const Image& got) {
  const Image& input = job.inputs[0];
  const Linear asked = linear(job);
  Suspects suspects = linear_faults::of_placing({asked, input, got});
  if (input.pixels() == got.pixels()) {  // Else it only pads.
    std::ranges::move(linear_faults::of_quantising(asked), std::back_inserter(suspects));
    std::ranges::move(linear_faults::of_arithmetic({asked, input, got}), std::back_inserter(suspects));
  }
  std::ranges::move(addressing_suspects(input, got), std::back_inserter(suspects));
  // Reading a table of weights from its flag costs more than a few pixels do.
  const auto kernels = std::make_shared<std::map<Flags, Linear>>();
  const auto compute = [&, linear, kernels](const Model& model) -> Values {
    auto known = kernels->find(model.flags);
    if (known == kernels->end())
      known = kernels->emplace(model.flags, linear({job.inputs, model.flags})).first;
    Linear kernel = known->second;
    if (const auto* edits = std::any_cast<LinearEdits>(&model.stages)) {
      for (const auto& edit : *edits) edit(kernel);
    }
    // Doubles will do to probe with. A larger region may have the last word, and the definition is exact.
    const bool wants_definition = model.is_defined() && !is_exact_in_doubles(kernel, input.type);
    return [&, kernel = std::move(kernel), addressing = model.addressing, rule = model.store.rule,
            defined =
                wants_definition ? defined_values(definition, job, model) : nullptr](const Region& region) {
      if (defined && (region.width * region.height > 1 || got.pixels() == 1)) return defined(region);
      return linear_values(kernel, input, addressing, rule, got, region);
    };
  };
  return {std::move(suspects), compute};
}

}  // namespace pixelproof
