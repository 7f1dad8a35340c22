#include "harness/device_images.hpp"

#include <algorithm>

#include "ops/refuse.hpp"
#include "runtime/device.hpp"
#include "runtime/parallel.hpp"

namespace pixelproof {
namespace {
constexpr std::int64_t guard_bytes = 256;  // Keeps the allocation's alignment.
constexpr std::int64_t most_pixels = std::int64_t{1} << 40;
constexpr int most_spacing = 1 << 16;
constexpr std::int64_t run_bytes = 1 << 20;  // A smaller copy costs more to start than to make.

/// The steps are in samples.
void copy_samples(std::uint8_t* to, int to_step, const std::uint8_t* from, int from_step, Type type,
                  std::int64_t bytes) {
  if (to_step == 1 && from_step == 1) {
    std::memcpy(to, from, bytes);
    return;
  }
  with_bits_of(type, [=]<class T>(T) {
    for (std::int64_t at = 0; at < bytes; at += sizeof(T))
      std::memcpy(to + at * to_step, from + at * from_step, sizeof(T));
  });
}

}  // namespace

DeviceImages::DeviceImages(std::vector<Shape> shapes, Layout layout, const Arrangement& arrangement,
                           Stream stream, std::uint8_t poison)
    : shapes_(std::move(shapes)),
      layout_(layout),
      ragged_(arrangement.ragged),
      bottom_up_(arrangement.bottom_up),
      stream_(stream),
      poison_(poison) {
  if (std::min(arrangement.offset, arrangement.padding) < 0 ||
      std::max(arrangement.offset, arrangement.padding) > most_spacing) {
    refuse("a case's offset and padding must be 0 to {}", most_spacing);
  }
  if (!ragged_ && std::ranges::count(shapes_, shapes_.front()) != std::ssize(shapes_))
    refuse("the images of a tensor must have one shape");
  const std::size_t per_buffer = ragged_ ? 1 : shapes_.size();
  for (std::size_t first = 0; first < shapes_.size(); first += per_buffer) {
    Extent extent = extent_of(shapes_[first], arrangement);
    const std::int64_t start = extent.start;
    for (std::size_t count = 0; count < per_buffer; ++count, extent.start += extent.image_pitch)
      extents_.push_back(extent);
    const std::int64_t end = extents_.back().start + extent.bytes(shapes_[first]);
    const Buffer& buffer = buffers_.emplace_back(end + guard_bytes, stream);
    device(stream.backend).fence(buffer.data() + start, end - start, "");
  }
  this->poison();
}

DeviceImages::Extent DeviceImages::extent_of(const Shape& shape, const Arrangement& arrangement) const {
  if (shape.pixels() == 0)
    refuse("an image is {} x {}, but each side must be at least 1", shape.width, shape.height);
  if (shape.pixels() > most_pixels)
    refuse("an image of {} x {} is beyond any device's memory", shape.width, shape.height);
  const int sample_bytes = size_of(shape.type);
  const auto padded = [&](std::int64_t bytes) { return arrangement.padded(bytes, sample_bytes); };
  Extent extent{.buffer = buffers_.size(),
                .start = guard_bytes + std::int64_t{arrangement.offset} * sample_bytes};
  extent.planes = layout_ == Layout::planar ? shape.channels : 1;
  extent.row_bytes = shape.width * shape.channels / extent.planes * sample_bytes;
  extent.row_pitch = padded(extent.row_bytes);
  extent.plane_pitch = padded(extent.row_pitch * shape.height);
  extent.image_pitch = padded(extent.plane_pitch * extent.planes);
  return extent;
}

ImageView DeviceImages::view(std::size_t index, Type type) const {
  const Shape& shape = shapes_[index];
  const Extent& extent = extents_[index];
  const std::int64_t top = extent.start + (bottom_up_ ? (shape.height - 1) * extent.row_pitch : 0);
  return {buffers_[extent.buffer].data() + top,
          type,
          shape.width,
          shape.height,
          shape.channels,
          ragged_ ? 1 : std::ssize(shapes_),
          layout_,
          bottom_up_ ? -extent.row_pitch : extent.row_pitch,
          extent.plane_pitch,
          extent.image_pitch};
}

Images DeviceImages::as(Type type) const {
  if (!ragged_) return view(0, type);
  std::vector<ImageView> views;
  views.reserve(shapes_.size());
  for (std::size_t index = 0; index < shapes_.size(); ++index) {
    views.push_back(view(index, type == shapes_.front().type ? shapes_[index].type : type));
  }
  return RaggedBatch(views, stream_);
}

bool DeviceImages::is_packed(std::size_t index) const {
  return !bottom_up_ && extents_[index].planes == 1 && extents_[index].row_pitch == extents_[index].row_bytes;
}

template <class Visit>
void DeviceImages::for_each_row(std::size_t index, Visit visit) const {
  const Shape& shape = shapes_[index];
  const Extent& extent = extents_[index];
  for (std::int64_t y = 0; y < shape.height; ++y) {
    const std::int64_t row = (bottom_up_ ? shape.height - 1 - y : y) * extent.row_pitch;
    for (int plane = 0; plane < extent.planes; ++plane)
      visit(shape.index(0, y, plane), plane * extent.plane_pitch + row);
  }
}

template <class Copy>
void DeviceImages::for_each_run(Copy copy) const {
  const std::size_t length =
      ragged_ ? 1 : std::max<std::int64_t>(run_bytes / extents_.front().image_pitch, 1);
  const std::size_t runs = (shapes_.size() + length - 1) / length;
  for_each_in_parallel(runs, shapes_.front().byte_count(), [&](std::size_t run) {
    const std::size_t first = run * length;
    const std::size_t last = std::min(first + length, shapes_.size()) - 1;
    copy(first, last + 1, extents_[last].start + extents_[last].bytes(shapes_[last]) - extents_[first].start);
  });
}

void DeviceImages::upload(const std::function<const Image&(std::size_t)>& image_at) {
  for_each_run([&](std::size_t first, std::size_t end, std::int64_t bytes) {
    const Extent& extent = extents_[first];
    Buffer& buffer = buffers_[extent.buffer];
    if (end == first + 1 && is_packed(first))
      return buffer.upload(image_at(first).bytes.data(), bytes, extent.start);
    std::vector<std::uint8_t> laid_out(bytes, poison_);
    for (std::size_t index = first; index < end; ++index) {
      const Image& image = image_at(index);
      std::uint8_t* start = &laid_out[extents_[index].start - extent.start];
      for_each_row(index, [&](std::int64_t sample, std::int64_t at) {
        copy_samples(start + at, 1, image.address(sample), extent.planes, image.type, extent.row_bytes);
      });
    }
    buffer.upload(laid_out.data(), bytes, extent.start);
  });
}

void DeviceImages::download(const std::function<void(std::size_t, Image)>& take) const {
  for_each_run([&](std::size_t first, std::size_t end, std::int64_t bytes) {
    const Extent& extent = extents_[first];
    const Buffer& buffer = buffers_[extent.buffer];
    if (end == first + 1 && is_packed(first)) {
      Image image(shapes_[first]);
      buffer.download(image.bytes.data(), bytes, extent.start);
      return take(first, std::move(image));
    }
    std::vector<std::uint8_t> laid_out(bytes);
    buffer.download(laid_out.data(), bytes, extent.start);
    for (std::size_t index = first; index < end; ++index) {
      Image image(shapes_[index]);
      const std::uint8_t* start = &laid_out[extents_[index].start - extent.start];
      for_each_row(index, [&](std::int64_t sample, std::int64_t at) {
        copy_samples(image.address(sample), extent.planes, start + at, 1, image.type, extent.row_bytes);
      });
      take(index, std::move(image));
    }
  });
}

void DeviceImages::poison() {
  for (const Buffer& buffer : buffers_)
    device(stream_.backend).fill(buffer.data(), poison_, buffer.size(), stream_.handle);
}

std::optional<std::int64_t> DeviceImages::stray_between(const Buffer& buffer, std::int64_t from,
                                                        std::int64_t to, std::size_t first,
                                                        std::size_t end) const {
  std::vector<std::uint8_t> bytes(to - from);
  if (bytes.empty()) return std::nullopt;
  buffer.download(bytes.data(), bytes.size(), from);
  for (std::size_t index = first; index < end; ++index) {
    for_each_row(index, [&](std::int64_t /*sample*/, std::int64_t at) {
      std::memset(&bytes[extents_[index].start + at - from], poison_, extents_[index].row_bytes);
    });
  }
  // Bytes that each equal the next are all alike, which `memcmp` sees far sooner than a search.
  if (bytes.front() == poison_ && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0)
    return std::nullopt;
  return std::ranges::find_if(bytes, [&](std::uint8_t byte) { return byte != poison_; }) - bytes.begin() +
         from;
}

std::optional<std::int64_t> DeviceImages::stray_byte(const Buffer& buffer, std::size_t first,
                                                     std::size_t end) const {
  const auto size = static_cast<std::int64_t>(buffer.size());
  const std::int64_t image_bytes = shapes_[first].byte_count();
  if (!is_packed(first) || image_bytes < run_bytes) return stray_between(buffer, 0, size, first, end);
  // Large images with no padding inside them need not be fetched.
  std::int64_t from = 0;
  for (std::size_t index = first; index < end; ++index) {
    if (const auto stray = stray_between(buffer, from, extents_[index].start, index, index)) return stray;
    from = extents_[index].start + image_bytes;
  }
  return stray_between(buffer, from, size, end, end);
}

std::optional<std::string> DeviceImages::stray_write() const {
  const std::size_t per_buffer = shapes_.size() / buffers_.size();
  for (std::size_t first = 0; first < shapes_.size(); first += per_buffer) {
    const Extent& extent = extents_[first];
    if (const auto stray = stray_byte(buffers_[extent.buffer], first, first + per_buffer)) {
      return fmt::format("byte {} from its start, where rows are {} bytes long and {} apart",
                         *stray - extent.start, extent.row_bytes, extent.row_pitch);
    }
  }
  return std::nullopt;
}

}  // namespace pixelproof
