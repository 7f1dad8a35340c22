#pragma once

#include "reference/definition.hpp"
#include "reference/proxy.hpp"

namespace pixelproof {

/// Of an operator whose every sample is one exact value, rounded once.
class PixelDefinition : public Definition {
 public:
  using Definition::Definition;

  /// Each channel of a region of the output, before rounding.
  [[nodiscard]] virtual std::vector<reference::Exact> exact(const Job& job, const Region& region) const = 0;
  /// How far from `exact` a `bounded` variant's unrounded value may lie. Where `non_finite` is set, `f32`
  /// arithmetic may also overflow. By default there is no room at all.
  [[nodiscard]] virtual std::vector<reference::Exact> error_bound(const Job& job, const Region& region) const;

  /// The same two in doubles, which is a hundred times as fast. With none, every sample goes to GMP.
  [[nodiscard]] virtual reference::Balls balls(const Job& /*job*/, const Region& /*region*/) const {
    return {};
  }
  [[nodiscard]] virtual reference::Balls error_bound_balls(const Job& /*job*/,
                                                           const Region& /*region*/) const {
    return {};
  }

  /// From `balls` where they leave no doubt, and from `exact` elsewhere.
  [[nodiscard]] reference::Proxies proxies(const Job& job, const Region& region) const;
  /// A region of the right answer.
  [[nodiscard]] virtual Image rounded(const Job& job, const Region& region) const;
  /// How many terms an output costs.
  [[nodiscard]] virtual std::int64_t taps(const Job& job) const;

  [[nodiscard]] Answer answer(const Job& job) const override;
};

/// For an operator whose output holds levels.
inline const PixelDefinition& pixel_definition_of(const std::string& op) {
  return dynamic_cast<const PixelDefinition&>(definition_of(op));
}

/// Proxies for a region of an output, from the balls that leave no doubt, and else from `exact(part)`.
reference::Proxies settled(const reference::Balls& balls, const Shape& output, const Region& region,
                           const std::function<std::vector<reference::Exact>(const Region&)>& exact);

}  // namespace pixelproof
