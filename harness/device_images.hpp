#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "ops/case.hpp"

namespace pixelproof {

/// A batch in device memory, laid out as a case asks, with poison before it, after it and in all its padding.
class DeviceImages {
 public:
  DeviceImages(std::vector<Shape> shapes, Layout layout, const Arrangement& arrangement, Stream stream,
               std::uint8_t poison);

  /// The batch as an operator takes it. Another type of the same width reads the same bytes.
  [[nodiscard]] Images as(Type type) const;
  [[nodiscard]] Images images() const { return as(shapes_.front().type); }
  [[nodiscard]] std::span<const Buffer> buffers() const { return buffers_; }

  /// Both call their function once for each image, and from several threads if the images are large.
  void upload(const std::function<const Image&(std::size_t)>& image_at);
  void download(const std::function<void(std::size_t, Image)>& take) const;
  void poison();
  /// Where a byte outside the images no longer holds the poison.
  [[nodiscard]] std::optional<std::string> stray_write() const;

 private:
  /// One image's bytes in a buffer, from the first of its lowest row.
  struct Extent {
    std::size_t buffer;
    std::int64_t start, row_bytes, row_pitch, plane_pitch, image_pitch;
    int planes;

    [[nodiscard]] std::int64_t bytes(const Shape& shape) const {
      return (planes - 1) * plane_pitch + (shape.height - 1) * row_pitch + row_bytes;
    }
  };

  [[nodiscard]] Extent extent_of(const Shape& shape, const Arrangement& arrangement) const;
  [[nodiscard]] ImageView view(std::size_t index, Type type) const;
  [[nodiscard]] bool is_packed(std::size_t index) const;
  /// Calls `visit(first sample, byte)` for each row of each plane, with its place in the image's extent.
  template <class Visit>
  void for_each_row(std::size_t index, Visit visit) const;
  /// Calls `copy(first, end, bytes)` for each run of images that travel together, with the bytes that it
  /// spans.
  template <class Copy>
  void for_each_run(Copy copy) const;
  /// The first byte of a buffer that has lost its poison, outside the images `first` to `end` - 1.
  [[nodiscard]] std::optional<std::int64_t> stray_byte(const Buffer& buffer, std::size_t first,
                                                       std::size_t end) const;
  /// Likewise among the bytes `from` to `to` - 1, which hold those images whole.
  [[nodiscard]] std::optional<std::int64_t> stray_between(const Buffer& buffer, std::int64_t from,
                                                          std::int64_t to, std::size_t first,
                                                          std::size_t end) const;

  std::vector<Shape> shapes_;
  Layout layout_;
  bool ragged_, bottom_up_;
  Stream stream_;
  std::uint8_t poison_;
  std::vector<Extent> extents_;
  std::vector<Buffer> buffers_;
};

}  // namespace pixelproof
