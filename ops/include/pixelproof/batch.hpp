// Images and parameters as a kernel sees them: checked, with no default left, and passed by value.
#pragma once

#include <cstddef>
#include <cstdint>

#include <pixelproof/image.hpp>
#include <pixelproof/parameters.hpp>

namespace pixelproof {

struct ImageRecord {
  std::byte* data;
  std::int64_t row_pitch, plane_pitch;
  int width, height;
  std::int64_t pixels_before;  ///< In the batch's earlier images: where this one's scratch can start.
};

/// Rows of interleaved samples: a whole interleaved image, or one channel of a planar one.
struct Plane {
  std::byte* data;
  std::int64_t pitch;
  int width, height;
  int channels, first_channel;
  int image;
  std::int64_t samples_before;  ///< In the batch's earlier planes.

  template <class T>
  [[nodiscard]] PIXELPROOF_HOST_DEVICE T* row(std::int64_t y) const {
    std::byte* start = data + y * pitch;
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(start));  // An access that might be to shared memory holds up those that are.
#endif
    return reinterpret_cast<T*>(start);
  }
  [[nodiscard]] PIXELPROOF_HOST_DEVICE std::int64_t row_samples() const {
    return std::int64_t{width} * channels;
  }
};

/// A tensor or a ragged batch. A kernel that goes through `plane` or `image` handles both, in every layout.
struct Batch {
  Type type;
  int channels;
  Layout layout;  ///< One channel always counts as interleaved.
  int images;
  int widest, tallest;
  std::int64_t pixels;
  int alignment;  ///< Every row starts at a multiple of this power of two, which is at most 16.
  ImageRecord first;
  std::int64_t image_pitch;
  const ImageRecord* ragged;  ///< In device memory; null for a tensor.
  const ImageRecord* ragged_on_host;

  [[nodiscard]] PIXELPROOF_HOST_DEVICE int planes_per_image() const {
    return layout == Layout::planar ? channels : 1;
  }
  [[nodiscard]] PIXELPROOF_HOST_DEVICE int plane_channels() const {
    return layout == Layout::planar ? 1 : channels;
  }
  [[nodiscard]] PIXELPROOF_HOST_DEVICE int planes() const { return images * planes_per_image(); }

  /// For kernels.
  [[nodiscard]] PIXELPROOF_HOST_DEVICE ImageRecord image(int index) const {
    return ragged != nullptr ? ragged[index] : in_tensor(index);
  }
  [[nodiscard]] PIXELPROOF_HOST_DEVICE Plane plane(int index) const {
    const int owner = layout == Layout::planar ? index / channels : index;
    return plane_of(image(owner), owner, index - owner * planes_per_image());
  }

  /// For host code.
  [[nodiscard]] ImageRecord host_image(int index) const {
    return ragged != nullptr ? ragged_on_host[index] : in_tensor(index);
  }
  [[nodiscard]] Plane host_plane(int index) const {
    const int owner = index / planes_per_image();
    return plane_of(host_image(owner), owner, index % planes_per_image());
  }

 private:
  [[nodiscard]] PIXELPROOF_HOST_DEVICE ImageRecord in_tensor(int index) const {
    ImageRecord record = first;
    record.data += index * image_pitch;
    record.pixels_before = std::int64_t{index} * first.width * first.height;
    return record;
  }
  [[nodiscard]] PIXELPROOF_HOST_DEVICE Plane plane_of(const ImageRecord& record, int owner,
                                                      int channel) const {
    const std::int64_t before =
        record.pixels_before * channels + std::int64_t{channel} * record.width * record.height;
    return {record.data + channel * record.plane_pitch,
            record.row_pitch,
            record.width,
            record.height,
            plane_channels(),
            channel,
            owner,
            before};
  }
};

/// A per-image parameter.
template <class T>
struct Varying {
  T common;  ///< Every image's value; or, when they vary, the largest.
  bool varies;
  const T* each;  ///< When they vary: in device memory, and not yet checked. Set only for `Variant::run`.

  [[nodiscard]] PIXELPROOF_HOST_DEVICE T of(int image) const { return varies ? each[image] : common; }
};

struct BorderRule {
  BorderMode mode;
  std::uint32_t bits[4];  ///< Each channel's constant: a float's bits, or an integer in two's complement.
};

}  // namespace pixelproof
