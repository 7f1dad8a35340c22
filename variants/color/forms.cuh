// Each output of a conversion is (a x + b y + c z + constant) / divisor, in whole numbers below 2^57.
#pragma once

#include <array>

#include <pixelproof/color.hpp>

#include "variants/common/rounding.cuh"
#include "variants/common/tiling.cuh"

namespace pixelproof {

struct Form {
  [[nodiscard]] __device__ int64_t numerator(unsigned x, unsigned y, unsigned z) const {
    return weights[0] * x + weights[1] * y + weights[2] * z + constant;
  }

  int64_t weights[3], constant, divisor;
};

/// How many times over a chroma sample, or the colour that gives one, is counted.
__host__ __device__ inline int chroma_parts(const ColorProblem& problem) {
  if (is_yuv(problem.in.format)) return problem.chroma == Chroma::repeat ? 1 : 16;
  return problem.chroma == Chroma::left ? 8 : 4;
}

/// Those of R, G and B from Y, U and V; or the other way.
inline std::array<Form, 3> forms_of(const ColorProblem& problem) {
  constexpr int64_t one = 10000;
  const int64_t kr = std::array{2990, 2126, 2627}.at(static_cast<int>(problem.matrix));
  const int64_t kb = std::array{1140, 722, 593}.at(static_cast<int>(problem.matrix));
  const int64_t kg = one - kr - kb;
  const bool limited = problem.range == ColorRange::limited;
  const int64_t black = limited ? 16 : 0;
  const int64_t luma = limited ? 219 : 255;
  const int64_t chroma = limited ? 224 : 255;
  const int64_t parts = chroma_parts(problem);
  if (is_yuv(problem.in.format)) {
    // 255 (Y + (u U + v V) / over)
    const auto colour = [&](int64_t u, int64_t v, int64_t over) {
      const int64_t of_y = 255 * chroma * parts * over;
      return Form{{of_y, 255 * luma * u, 255 * luma * v},
                  -of_y * black - 255 * luma * (u + v) * 128 * parts,
                  luma * chroma * parts * over};
    };
    return {colour(0, 2 * (one - kr), one), colour(-2 * kb * (one - kb), -2 * kr * (one - kr), one * kg),
            colour(2 * (one - kb), 0, one)};
  }
  const auto difference = [&](int64_t r, int64_t b, int64_t k) {
    const int64_t divisor = 255 * parts * 2 * (one - k);
    return Form{{chroma * (r - kr), -chroma * kg, chroma * (b - kb)}, 128 * divisor, divisor};
  };
  return {Form{{luma * kr, luma * kg, luma * kb}, black * 255 * one, 255 * one}, difference(0, one, kb),
          difference(one, 0, kr)};
}

/// The side that has one sample of each component for each pixel.
__host__ __device__ inline const Batch& pixels_of(const ColorProblem& problem) {
  return is_yuv(problem.in.format) ? problem.out.batches[0] : problem.in.batches[0];
}

/// In quarters: the share of the chroma sample that a pixel lies in, along a row. Its neighbour on that
/// pixel's side has the rest.
__host__ __device__ inline unsigned own_quarters(Chroma chroma, bool is_odd) {
  if (chroma == Chroma::center) return 3;
  return is_odd ? 2 : 4;
}

}  // namespace pixelproof
