// A thread for each pixel, with a true division.
#pragma once

#include "variants/color/forms.cuh"

namespace pixelproof {

__device__ inline uint8_t divided(const Form& form, const unsigned (&inputs)[3], Rounding rounding) {
  return clamp_to<uint8_t>(
      divide_rounded(form.numerator(inputs[0], inputs[1], inputs[2]), form.divisor, rounding));
}

__device__ inline unsigned chroma_at(const Component& plane, Chroma chroma, int x, int y) {
  if (chroma == Chroma::repeat) return plane(x / 2, y / 2);
  const auto beside = [](int at, int length) {
    return lesser(greater(at / 2 + (at % 2 == 0 ? -1 : 1), 0), length - 1);
  };
  const auto down = [&](int column) {
    return 3U * plane(column, y / 2) + plane(column, beside(y, plane.height));
  };
  const unsigned own = own_quarters(chroma, x % 2 != 0);
  return own * down(x / 2) + (4 - own) * down(beside(x, plane.width));
}

/// Of the 2 x 2 block whose corner this is.
__device__ inline unsigned square_sum(const Component& plane, Chroma chroma, int x, int y) {
  const auto down = [&](int column) -> unsigned { return plane(column, y) + plane(column, y + 1); };
  return down(x) + down(x + 1) + (chroma == Chroma::left ? down(greater(x - 1, 0)) + down(x) : 0);
}

template <bool from_yuv>
__global__ void convert_pixels(ColorProblem problem, Tiling tiling, std::array<Form, 3> forms) {
  const int image = tiling.plane();
  const auto in = [&](int index) { return problem.in.component(image, index); };
  const auto out = [&](int index) { return problem.out.component(image, index); };
  tiling.for_each_element(in(0).width, in(0).height, [&](int64_t column, int64_t row) {
    const auto x = static_cast<int>(column);
    const auto y = static_cast<int>(row);
    if (from_yuv) {
      const unsigned yuv[] = {in(0)(x, y), chroma_at(in(1), problem.chroma, x, y),
                              chroma_at(in(2), problem.chroma, x, y)};
#pragma unroll
      for (int index = 0; index < 3; ++index) out(index)(x, y) = divided(forms[index], yuv, problem.rounding);
      return;
    }
    out(0)(x, y) = divided(forms[0], {in(0)(x, y), in(1)(x, y), in(2)(x, y)}, problem.rounding);
    if (problem.out.format == ColorFormat::gray || x % 2 != 0 || y % 2 != 0) return;
    const unsigned sums[] = {square_sum(in(0), problem.chroma, x, y), square_sum(in(1), problem.chroma, x, y),
                             square_sum(in(2), problem.chroma, x, y)};
#pragma unroll
    for (int index = 1; index < 3; ++index)
      out(index)(x / 2, y / 2) = divided(forms[index], sums, problem.rounding);
  });
}

inline void run_per_colour(const ColorProblem& problem, Context& context) {
  const Tiling tiling = pixel_tiles(pixels_of(problem));
  launch(context, tiling.thread_per_element(),
         is_yuv(problem.in.format) ? convert_pixels<true> : convert_pixels<false>, problem, tiling,
         forms_of(problem));
}

}  // namespace pixelproof
