#pragma once

#include "variants/composite/layers.cuh"

namespace pixelproof {

/// The definition, with every fraction multiplied through: alpha is in units of 1 / one^2, and colour of 1 /
/// one^3.
template <class T>
struct IntegerArithmetic {
  using Wide = std::conditional_t<sizeof(T) == 1, int, int64_t>;
  static constexpr Wide one = std::numeric_limits<T>::max();

  CompositeParameters parameters;

  __device__ T blend(Wide top, Wide bottom, Wide mask) const {
    return divide_rounded(top * mask + bottom * (one - mask), one, parameters.rounding);
  }

  __device__ T alpha(Wide top, Wide bottom) const {
    return divide_rounded(wide_alpha(top, bottom), one, parameters.rounding);
  }

  __device__ T colour(Layers<T> layers) const {
    const bool straight = parameters.alpha_in == Alpha::straight;
    const Wide top = layers.top * (straight ? layers.top_alpha : Wide{one});
    const Wide bottom = layers.bottom * (straight ? layers.bottom_alpha : Wide{one});
    const Wide sum = weighted(top, bottom, layers.top_alpha, layers.bottom_alpha);
    const Wide divisor = parameters.alpha_out == Alpha::straight
                             ? wide_alpha(layers.top_alpha, layers.bottom_alpha)
                             : one * one;
    return divisor == 0 ? 0 : divide_rounded(lesser(sum, one * divisor), divisor, parameters.rounding);
  }

  __device__ Wide weighted(Wide top, Wide bottom, Wide top_alpha, Wide bottom_alpha) const {
    const Factors factors(parameters.mode);
    return factors.top.at(bottom_alpha, one) * top + factors.bottom.at(top_alpha, one) * bottom;
  }

  __device__ Wide wide_alpha(Wide top, Wide bottom) const {
    return lesser(weighted(top, bottom, top, bottom), one * one);
  }
};

}  // namespace pixelproof
