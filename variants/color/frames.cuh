// Where `checked-float` finds its rows. A block has one tile and no loop, and a pitch has 32 bits: a thread
// has only 16 pixels, so finding them must take few instructions.
#pragma once

#include "variants/color/checked_form.cuh"

namespace pixelproof::checked_float_color {

struct Rows {
  Rows() = default;
  __host__ __device__ explicit Rows(const ImageRecord& image, int first_row = 0)
      : data(reinterpret_cast<uint8_t*>(image.data + first_row * image.row_pitch)),
        pitch(static_cast<int>(image.row_pitch)) {}

  [[nodiscard]] __device__ uint8_t* at(int64_t byte, int y) const {
    uint8_t* address = data + byte + int64_t{y} * pitch;
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(address));
#endif
    return address;
  }

  uint8_t* data;
  int pitch;
};

/// One image of both sides. Colours are in the order of memory, and so are U and V where they are
/// interleaved.
struct Frame {
  Frame() = default;
  /// `record(batch)` finds the image's. With grey, the chromas mean nothing.
  template <class Find>
  __host__ __device__ Frame(const Frames& rgb, const Frames& yuv, Find record) {
    const ImageRecord of_colours = record(rgb.batches[0]);
    const ImageRecord of_luma = record(yuv.batches[0]);
    colours = Rows(of_colours), luma = Rows(of_luma);
    plane_pitch = of_colours.plane_pitch, width = of_colours.width, height = of_colours.height;
    chromas[0] = chromas[1] = Rows(of_luma, height);
    if (!yuv.in_one_image)
      chromas[0] = Rows(record(yuv.batches[1])), chromas[1] = Rows(record(yuv.batches[2]));
  }

  Rows colours, luma, chromas[2];
  int64_t plane_pitch;  ///< Of planar colours.
  int width, height;
};

struct Conversion {
  /// In `whole` batches, every row of every plane is whole lanes from an aligned start.
  template <bool whole>
  [[nodiscard]] __device__ Frame frame(unsigned image) const {
    if (!whole && is_ragged)
      return {rgb, yuv, [&](const Batch& batch) { return batch.image(static_cast<int>(image)); }};
    Frame own = first;
    own.colours.data += image * image_pitches[0];
    own.luma.data += image * image_pitches[1];
    own.chromas[0].data += image * image_pitches[2];
    own.chromas[1].data += image * image_pitches[3];
    return own;
  }

  /// Of I420, as `Component::row` finds it.
  [[nodiscard]] __device__ uint8_t* chroma_at(const Frame& frame, int which, int x, int y) const {
    const int place = y + which * paired * (frame.height >> 1);
    return frame.chromas[which].at(x + (place & paired) * (frame.width >> 1), place >> paired);
  }

  Frame first;
  int64_t image_pitches[4];
  bool is_ragged, has_planar_colours, has_planar_chromas, is_left;
  int paired;
  bool swaps_chromas;  ///< Whether the first colour depends on the second chroma, and the last on the first.
  float shares[2];     ///< Of the step between two chromas, that an even and an odd pixel lie from their own.
  CheckedForms forms;
  Frames rgb, yuv;  ///< Read only for a ragged batch.
};

}  // namespace pixelproof::checked_float_color
