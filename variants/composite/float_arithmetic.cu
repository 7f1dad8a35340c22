// What shaders do. Each step rounds, so results near a tie, and colours under a faint alpha, can be off.
#include "variants/composite/layers.cuh"

namespace pixelproof::float_arithmetic_composite {
namespace {

template <class T>
struct FloatArithmetic {
  static constexpr float one = is_float<T> ? 1 : std::numeric_limits<T>::max();

  CompositeParameters parameters;

  __device__ static float unit(T sample) { return __saturatef(sample / one); }
  __device__ T finish(float value) const { return narrow<T>(fminf(value, 1) * one, parameters.rounding); }

  __device__ float weighted(float top, float bottom, float top_alpha, float bottom_alpha) const {
    const Factors factors(parameters.mode);
    return fminf(factors.top.at(bottom_alpha, 1.0F) * top + factors.bottom.at(top_alpha, 1.0F) * bottom, 1);
  }

  __device__ T blend(T top, T bottom, T mask) const {
    return finish(unit(top) * unit(mask) + unit(bottom) * (1 - unit(mask)));
  }
  __device__ T alpha(T top, T bottom) const {
    return finish(weighted(unit(top), unit(bottom), unit(top), unit(bottom)));
  }

  __device__ T colour(Layers<T> layers) const {
    const bool straight = parameters.alpha_in == Alpha::straight;
    const float top_alpha = unit(layers.top_alpha);
    const float bottom_alpha = unit(layers.bottom_alpha);
    const float sum = weighted(unit(layers.top) * (straight ? top_alpha : 1),
                               unit(layers.bottom) * (straight ? bottom_alpha : 1), top_alpha, bottom_alpha);
    if (parameters.alpha_out == Alpha::premultiplied) return finish(sum);
    const float coverage = weighted(top_alpha, bottom_alpha, top_alpha, bottom_alpha);
    return finish(coverage == 0 ? 0 : sum / coverage);
  }
};

const Registration float_arithmetic(Variant<CompositeProblem>{
    .info = {.name = "float-arithmetic",
             .idea = "Each thread does one pixel in f32, from 0 to 1.",
             .accuracy = Accuracy::bounded,
             .takes_f16 = true},
    .run = run_per_pixel_among<Types<Type::u8, Type::u16, Type::f32, Type::f16>, FloatArithmetic>,
});

}  // namespace
}  // namespace pixelproof::float_arithmetic_composite
