#pragma once

#include "proptests/operator.hpp"
#include "proptests/suspects.hpp"
#include "reference/exact.hpp"

namespace pixelproof {

/// An operator whose every sample is one exact value, rounded once.
class PixelOperator : public Operator {
 public:
  using Operator::Operator;

  /// Each channel of a region of the output, before rounding.
  [[nodiscard]] virtual std::vector<reference::Exact> exact(const Job& job, const Region& region) const = 0;
  /// How far from `exact` a `bounded` variant's unrounded value may lie. A non-finite bound allows anything,
  /// and is for inputs on which `f32` arithmetic may overflow. By default there is no room at all.
  [[nodiscard]] virtual std::vector<reference::Exact> error_bound(const Job& job, const Region& region) const;
  /// A region of the right answer.
  [[nodiscard]] virtual Image rounded(const Job& job, const Region& region) const;

  /// The inputs that an output depends on, with the anchor filled in.
  [[nodiscard]] virtual Window footprint(const Job& /*job*/) const { return {1, 1, 0, 0}; }
  /// Mistakes that only this operator can make.
  [[nodiscard]] virtual std::vector<Suspect> own_suspects(const Job& /*job*/) const { return {}; }

  [[nodiscard]] Diagnosis diagnose(const Job& job, const Answer& right, const Answer& got) const override;
  [[nodiscard]] Answer answer(const Job& job) const override;
  [[nodiscard]] std::optional<Mismatch> judge(const Job& job, const Answer& right, const Answer& got,
                                              Accuracy claim) const override;
  [[nodiscard]] std::optional<Mismatch> spot_check(const Job& job, const Answer& got) const override;

 private:
  /// `right` and `got` are that region of the output.
  [[nodiscard]] std::optional<Mismatch> compare(const Job& job, const Region& region, const Image& right,
                                                const Image& got, Accuracy claim) const;
  /// The first of `suspects`, which are samples of `got`, that lies outside its error interval.
  [[nodiscard]] std::optional<std::int64_t> first_out_of_bounds(
      const Job& job, const Image& got, const std::vector<std::int64_t>& suspects) const;
};

/// got - right, in LSB for integers and in ULP for `f32`. Where just one is NaN, it is NaN.
double sample_error(Type type, double right, double got);

/// Each pixel's largest such error.
std::vector<double> pixel_errors(const Image& right, const Image& got);

/// A sum as a 16-bit accumulator would hold it.
reference::Rational in_16_bits(const reference::Rational& sum, bool is_signed);

/// The error bound of sum / divisor + offset in `f32`, when no term meets more than `steps` roundings and the
/// terms' magnitudes add up to `magnitudes`. Where a partial sum could overflow, there is none.
reference::Exact bound_from(const reference::Rationals& magnitudes, int divisor, float offset,
                            std::int64_t steps);

/// The window with its anchor filled in.
Window centred(Window window);

/// The input's shape, in the type that `--to` names.
Shape retyped_shape(const Job& job);

// Flags that several operators have.
FlagSpec rounding_spec();
FlagSpec border_spec();
FlagSpec value_spec();
FlagSpec anchor_spec();
FlagSpec divisor_spec();
FlagSpec to_spec();

}  // namespace pixelproof
