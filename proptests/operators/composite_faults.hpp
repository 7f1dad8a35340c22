// How kernels get a blend wrong.
#pragma once

#include "proptests/diagnose/suspects.hpp"

namespace pixelproof::composite_op {

/// Where a kernel divides a product of two samples by the largest sample.
namespace site {
using Set = unsigned;
constexpr Set premultiplying = 1, top_term = 2, bottom_term = 4, sum = 8, result = 16,
              difference = 32,  ///< bottom + (top - bottom) alpha
    complement = 64,            ///< bottom - bottom alpha
    bottom_weight = 128,        ///< The bottom's alpha, times what the top lets through.
    every_factor = 256;         ///< Even one that is always the largest sample.
}  // namespace site

/// A kernel's stages. As they are made, they are exact.
struct Blend {
  /// The weights of top and bottom, for an alpha a of 8 bits.
  enum class Weights { exact, a_and_256_less, one_more_and_256_less, one_more_and_255_less, stretched };
  enum class Channels { all, colours, all_but_the_divisor };
  enum class AlphaOut { exact, as_colour, squared, top, bottom, larger, sum, opaque };
  struct Floats {
    bool by_reciprocal, scales_colours, fused;
  };

  /// Of the samples as they are stored. Each is 0, 1, the top's alpha, 1 less that, the bottom's, or 1 less
  /// that.
  struct Factors {
    int top, bottom;
    bool with_alpha;
  };

  bool swaps_layers = false, ignores_bottom_alpha = false;
  std::optional<Factors> factors{};
  site::Set sites = 0;
  std::function<double(double product, Rule)> divide{};
  Weights weights = Weights::exact;
  Channels channels = Channels::all;
  /// It mixes straight colours by the top's share of the alpha, with this many bits below the sample's.
  std::optional<int> share_bits{};
  bool shifts_mixture = false;                             ///< And divides by adding a shifted copy.
  std::optional<std::pair<int, Rule>> alpha_reciprocal{};  ///< Its bits, and how it was rounded.
  std::optional<Floats> floats{};
  AlphaOut alpha = AlphaOut::exact;
  std::optional<int> shown_when_clear{};  ///< The input whose colours come out where the alpha is 0.
};

Values blended(const Job& job, const Model& model);

Staged stages(const PixelDefinition& definition, const Job& job, const Image& got);

}  // namespace pixelproof::composite_op
