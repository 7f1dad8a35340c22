#pragma once

#include <vector>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>
#include <pixelproof/image.hpp>
#include <pixelproof/parameters.hpp>

namespace pixelproof {

enum class ResizeFilter { nearest, linear, cubic, area };

/// Where output x of m has its centre among n inputs.
enum class Mapping {
  half_pixel,  ///< (x + 1/2) n / m - 1/2
  corner,      ///< x n / m
  ends,        ///< x (n - 1) / (m - 1)
};

/// What becomes of a tap outside the image.
enum class Edge { clamp, drop };

/// Which inputs an output takes, and their weights.
struct Resampling {
  ResizeFilter filter = ResizeFilter::linear;
  Mapping mapping = Mapping::half_pixel;
  bool antialias = false;  ///< Widens the filter by the ratio of a reduction.
  Edge edge = Edge::clamp;
  float cubic = -0.5F;  ///< Keys's A, from -1 to 0.
};

struct ResizeParameters {
  Resampling resampling{};
  bool fit = false;  ///< Keeps the aspect ratio, and centres the picture among `value`.
  // Each has one number for all channels or one for each. With none, they are 0, 0 and 1.
  std::vector<double> value{};  ///< In the input's type.
  std::vector<float> mean{}, std{};
  Rounding rounding = Rounding::nearest_even;
};

/// Resamples each image to its output's size, and then gives (v - mean) / std, rounded once to the output's
/// type. The output may have another layout, and may be one tensor when the input is ragged.
PIXELPROOF_API CallInfo resize(const Images& in, const Images& out, const ResizeParameters& parameters = {},
                               const Options& options = {});

/// What a resize variant is given.
struct ResizeProblem : Resampling {
  static constexpr const char* op = "resize";

  struct Picture {
    int left, top, width, height;
  };

  /// Where an image goes in its output. For host code.
  [[nodiscard]] PIXELPROOF_API Picture picture(int image) const;

  Batch in, out;
  bool fit;
  bool normalises;  ///< Some mean is not 0, or some std not 1.
  double value[4];  ///< Each is one of the input's type.
  float mean[4], std[4];
  Rounding rounding;
};

}  // namespace pixelproof
