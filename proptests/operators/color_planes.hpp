// How a kernel finds the wrong samples in a YUV frame.
#pragma once

#include "proptests/diagnose/diagnosis.hpp"
#include "reference/color.hpp"

namespace pixelproof::color_op {

/// As it is made, it is right. What lies outside a plane's own samples reads as 0.
struct FrameAddressing {
  /// Of luma, and of chroma: a pitch that it steps by, or one that it fails to. In bytes; 0 is none.
  std::array<std::int64_t, 2> pitch{}, true_pitch{};
  std::int64_t chroma_start = 0;  ///< How far off it is. Before chroma lies padding, or else luma.
  bool has_gap = false;
  bool keeps_rows = false, keeps_columns = false;  ///< It does not halve them for chroma.
};

/// For a frame in one image, whose chroma is repeated.
std::vector<Source> sources_found(const Image& frame, const ColorParameters& parameters,
                                  const FrameAddressing& how, const Region& region);

std::vector<std::pair<Cause, FrameAddressing>> addressing_faults(const Image& frame, ColorFormat format);

}  // namespace pixelproof::color_op
