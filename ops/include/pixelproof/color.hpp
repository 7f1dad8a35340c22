#pragma once

#include <optional>
#include <vector>

#include <pixelproof/batch.hpp>
#include <pixelproof/call.hpp>
#include <pixelproof/image.hpp>
#include <pixelproof/parameters.hpp>

namespace pixelproof {

enum class ColorFormat { rgb, bgr, gray, nv12, nv21, i420 };
enum class ColorMatrix { bt601, bt709, bt2020 };
enum class ColorRange { limited, full };

/// Where a chroma sample lies among its 2 x 2 pixels.
enum class Chroma {
  repeat,  ///< It serves all four.
  left,    ///< As in H.264 and HEVC.
  center,  ///< As in JPEG.
};

PIXELPROOF_HOST_DEVICE constexpr bool is_yuv(ColorFormat format) { return format >= ColorFormat::nv12; }

struct ColorParameters {
  ColorFormat from, into;
  /// YUV needs both, since a wrong guess is the commonest bug. `gray` is always of full range, and by default
  /// of BT.601.
  std::optional<ColorMatrix> matrix{};
  std::optional<ColorRange> range{};
  Chroma chroma = Chroma::repeat;
  Rounding rounding = Rounding::nearest_even;
};

/// The `u8` images of one side of a call. RGB and grey are one. YUV is Y, and then at half its size either
/// two interleaved channels or U and V; or one image of 3/2 the height, in which those follow one another.
using Planes = std::vector<Images>;

/// From YUV into RGB or BGR; or from those into YUV or grey.
PIXELPROOF_API CallInfo color(const Planes& in, const Planes& out, const ColorParameters& parameters,
                              const Options& options = {});

/// One image's R, G or B; its Y, U or V; or its grey.
struct Component {
  [[nodiscard]] PIXELPROOF_HOST_DEVICE std::uint8_t* row(int y) const {
    const int place = y + rows_before;
    std::uint8_t* start = data + (place >> paired) * pitch + (place & paired) * width;
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(start));
#endif
    return start;
  }

  [[nodiscard]] PIXELPROOF_HOST_DEVICE std::uint8_t& operator()(std::int64_t x, int y) const {
    return row(y)[x * step];
  }

  std::uint8_t* data;
  std::int64_t pitch;
  int width, height;
  int step;                         ///< Between the samples of a row.
  int paired = 0, rows_before = 0;  ///< I420 in one image has two rows of chroma to each pitch.
};

/// One side of a call, whichever way its planes were given.
struct Frames {
  /// For kernels.
  [[nodiscard]] PIXELPROOF_HOST_DEVICE Component component(int image, int index) const {
    return component_in(batches[index].image(image), index);
  }
  /// For host code.
  [[nodiscard]] Component host_component(int image, int index) const {
    return component_in(batches[index].host_image(image), index);
  }

  ColorFormat format;
  bool in_one_image;
  Batch batches[3];  ///< The one that holds each component.

 private:
  [[nodiscard]] PIXELPROOF_HOST_DEVICE Component component_in(const ImageRecord& record, int index) const {
    Component part{reinterpret_cast<std::uint8_t*>(record.data), record.row_pitch, record.width,
                   record.height, 1};
    if (!is_yuv(format)) {
      const int channel = format == ColorFormat::bgr ? 2 - index : index;
      part.step = batches[0].plane_channels();
      part.data += channel * (part.step == 1 ? record.plane_pitch : 1);
      return part;
    }
    if (in_one_image) part.height = record.height / 3 * (index == 0 ? 2 : 1);
    if (index == 0) return part;
    if (in_one_image) {
      part.data += 2 * part.height * part.pitch;
      part.width /= 2;
    }
    if (format != ColorFormat::i420) {
      part.step = 2;
      part.data += (index == 1) == (format == ColorFormat::nv12) ? 0 : 1;
    } else if (in_one_image) {
      part.paired = 1;
      part.rows_before = (index - 1) * part.height;
    }
    return part;
  }
};

/// What a color variant is given.
struct ColorProblem {
  static constexpr const char* op = "color";

  Frames in, out;
  ColorMatrix matrix;
  ColorRange range;
  Chroma chroma;
  Rounding rounding;
};

}  // namespace pixelproof
