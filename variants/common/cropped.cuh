#pragma once

#include <bit>

#include "variants/common/kernel.cuh"

namespace pixelproof {

/// The same rectangle of each image of a tensor.
inline Batch cropped(Batch batch, int left, int top, int width, int height) {
  const int64_t skipped = int64_t{left} * batch.plane_channels() * size_of(batch.type);
  batch.first.data += top * batch.first.row_pitch + skipped;
  batch.alignment = 1 << std::countr_zero(static_cast<uint64_t>(skipped | batch.alignment));
  batch.widest = batch.first.width = width;
  batch.tallest = batch.first.height = height;
  batch.pixels = int64_t{batch.images} * width * height;
  return batch;
}

}  // namespace pixelproof
