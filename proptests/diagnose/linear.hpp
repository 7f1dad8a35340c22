// A kernel whose output is a weighted sum: its weights, and how each stage works with them.
#pragma once

#include "proptests/diagnose/suspects.hpp"

namespace pixelproof {

/// What a kernel takes to lie beyond one side. The first five are those of `BorderMode`.
enum class Outside {
  constant,
  replicate,
  reflect,
  wrap,
  reflect101,
  zero,
  highest,
  first_channel_only,
  next_row
};

/// Two passes of more weights than this are not multiplied out.
constexpr int largest_table = 33 * 33;

/// A rounding on the way, to a multiple of 2^-bits.
struct EarlyRounding {
  int bits = 0;
  std::optional<Rule> rule{};  ///< Else the store's.
};

struct Linear {
  struct FloatSum {
    Type type = Type::f32;
    bool fused = false, divides_weights = false, starts_at_offset = false;
    int row_order = 0;  ///< 1 or -1 sums each row apart, and adds them from the top or from the bottom.
  };
  /// `(sum + added) * multiplier`, for a division. With a `type`, the product is rounded to it.
  struct Reciprocal {
    double multiplier, added = 0;
    std::optional<Type> type{};
    bool rounds_down = false;
  };

  /// Tiles that are loaded without the pixels around them. A side of 0 is the image's.
  struct Tiling {
    int width, height;
    Outside beyond;
  };

  [[nodiscard]] int width() const { return passes.front().width; }
  [[nodiscard]] int height() const { return passes.back().height; }
  /// The passes, multiplied out.
  [[nodiscard]] Grid table() const;
  /// With the divisor in its weights.
  [[nodiscard]] WeightedSum as_sum() const;
  /// Makes a row and a column of a table that is their product, and says whether there are two passes now.
  bool separate();
  /// The share of the divisor that belongs to one of two passes: the sum of its weights, where that is whole
  /// and divides the divisor.
  [[nodiscard]] double divisor_of(const Grid& pass) const;

  std::vector<Grid> passes;  ///< One table, or a row and a column.
  int anchor_x = 0, anchor_y = 0;
  double divisor = 1, offset = 0;
  Border border{};

  // All of these are faults.
  std::array<std::optional<Outside>, 4> sides{};  ///< Left, right, top and bottom.
  std::optional<Outside> after_one_fold{};        ///< For what is still outside, when it folds only once.
  bool drops_outside = false;                     ///< And scales up the weights that remain.
  std::optional<Tiling> tiling{};
  bool in_place = false;
  bool steps_by_samples = false;  ///< From tap to tap, whatever the channels.
  std::optional<Type> inputs_in{};
  std::optional<EarlyRounding> between{}, each_term{};
  bool columns_first = false;
  std::optional<Type> stored_between{};  ///< It clamps, or for a float rounds, to this.
  std::optional<Type> sum_wraps_in{}, sum_clamps_in{};
  std::optional<FloatSum> float_sum{};
  std::optional<Reciprocal> reciprocal{};
  std::function<double(double)> quotient{};  ///< In place of the division.
  std::optional<Rule> before_offset{};
  std::optional<Type> result_in{};
  bool adds_half_in_f32 = false;  ///< With the offset; and it rounds down.
};

/// A model's own stages: what its faults do to the kernel that its flags ask for.
using LinearEdits = std::vector<std::function<void(Linear&)>>;

inline Suspect editing(Cause cause, stage::Set stages, std::function<void(Linear&)> edit) {
  return {std::move(cause), stages,
          [edit = std::move(edit)](Model& model) { model.own<LinearEdits>().push_back(edit); }};
}

/// A region's values, in doubles. `got` is what a kernel that works in place finds behind it.
reference::Proxies linear_values(const Linear& kernel, const Image& input, const Addressing& addressing,
                                 Rule rule, const Image& got, const Region& region);

/// Every stage of the kernel that `linear` makes of a job's flags.
Staged linear_stages(const PixelDefinition& definition, Linear (*linear)(const Job&), const Job& job,
                     const Image& got);

}  // namespace pixelproof
