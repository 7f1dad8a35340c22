// Checks views, and turns them into what kernels read.
#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdlib>

#include "ops/image_set.hpp"
#include "ops/names.hpp"
#include "ops/overlap.hpp"
#include "ops/refuse.hpp"

namespace pixelproof {
namespace {

constexpr std::int64_t most_bytes = std::int64_t{1} << 56;  // Beyond any device, and far from overflow.

std::int64_t times(std::int64_t count, std::int64_t bytes) {
  if (bytes < -most_bytes || bytes > most_bytes || (count != 0 && std::abs(bytes) > most_bytes / count)) {
    refuse("an image's size and pitches span more than 2^56 bytes");
  }
  return count * bytes;
}

int row_channels(const ImageView& view) { return view.layout == Layout::planar ? 1 : view.channels; }
int planes_of(const ImageView& view) { return view.layout == Layout::planar ? view.channels : 1; }
std::int64_t row_bytes(const ImageView& view) { return view.width * row_channels(view) * size_of(view.type); }

void check_sizes(const ImageView& view) {
  if (view.data == nullptr) refuse("an image's data is null");
  if (static_cast<std::size_t>(view.type) >= names_of(Type{}).size()) refuse("an image's type is not a Type");
  if (view.width < 1 || view.height < 1 || view.width > INT_MAX || view.height > INT_MAX) {
    refuse("an image is {} x {}, but each side must be 1 to {}", view.width, view.height, INT_MAX);
  }
  if (view.channels < 1 || view.channels > 4)
    refuse("an image has {} channels, but must have 1 to 4", view.channels);
  if (view.images < 1 || view.images > INT_MAX / view.channels) {
    refuse("a batch has {} images, but must have 1 to {}", view.images, INT_MAX / view.channels);
  }
}

struct Axis {
  std::int64_t count, pitch;
};

std::array<Axis, 3> axes_of(const ImageView& view) {
  return {
      {{view.height, view.row_pitch}, {planes_of(view), view.plane_pitch}, {view.images, view.image_pitch}}};
}

/// The view with every pitch filled in.
ImageView checked(ImageView view) {
  check_sizes(view);
  if (view.channels == 1) view.layout = Layout::interleaved;
  if (view.row_pitch == 0) view.row_pitch = row_bytes(view);
  const std::int64_t plane_bytes = std::abs(times(view.height, view.row_pitch));
  if (view.plane_pitch == 0 || view.layout == Layout::interleaved) view.plane_pitch = plane_bytes;
  const std::int64_t image_bytes = std::abs(times(planes_of(view), view.plane_pitch));
  if (view.image_pitch == 0) view.image_pitch = image_bytes;
  times(view.images, view.image_pitch);

  const auto address = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(view.data));
  if ((address | view.row_pitch | view.plane_pitch | view.image_pitch) % size_of(view.type) != 0) {
    refuse("the start and pitches of {} images must be multiples of {} bytes", name_of(view.type),
           size_of(view.type));
  }
  std::array<Axis, 3> axes = axes_of(view);
  std::ranges::sort(axes, {}, [](const Axis& axis) { return std::abs(axis.pitch); });
  std::int64_t inner_bytes = row_bytes(view);
  for (const auto& [count, pitch] : axes) {
    if (count > 1 && std::abs(pitch) < inner_bytes) {
      refuse("a pitch of {} bytes is less than the {} bytes that it must step over", pitch, inner_bytes);
    }
    inner_bytes += (count - 1) * std::abs(pitch);
  }
  return view;
}

/// Adds a checked view to the set, and returns the record of its first image.
ImageRecord add(ImageSet& set, const ImageView& view) {
  Batch& batch = set.batch;
  const ImageRecord record{
      static_cast<std::byte*>(view.data), view.row_pitch, view.plane_pitch, static_cast<int>(view.width),
      static_cast<int>(view.height),      batch.pixels};
  if (batch.images == 0) {
    batch = {.type = view.type,
             .channels = view.channels,
             .layout = view.layout,
             .alignment = 16,
             .first = record,
             .image_pitch = view.image_pitch};
  } else if (view.type != batch.type || view.channels != batch.channels || view.layout != batch.layout) {
    refuse("image {} of a ragged batch differs from the first in type, channels or layout", batch.images);
  }
  batch.images += static_cast<int>(view.images);
  batch.widest = std::max(batch.widest, record.width);
  batch.tallest = std::max(batch.tallest, record.height);
  batch.pixels += view.images * view.width * view.height;

  const auto address = reinterpret_cast<std::uintptr_t>(view.data);
  ByteRange range{address, address + row_bytes(view)};
  std::uintptr_t low_bits = address | batch.alignment;
  for (const auto& [count, pitch] : axes_of(view)) {
    (pitch < 0 ? range.first : range.end) += (count - 1) * pitch;
    if (count > 1) low_bits |= pitch;
  }
  batch.alignment = 1 << std::countr_zero(low_bits);
  set.ranges.push_back(range);
  return record;
}

}  // namespace

ImageView ImageView::region(std::int64_t left, std::int64_t top, std::int64_t region_width,
                            std::int64_t region_height) const {
  ImageView part = checked(*this);
  if (left < 0 || top < 0 || region_width < 1 || region_height < 1 || left > width - region_width ||
      top > height - region_height) {
    refuse("a region of {} x {} at ({}, {}) does not lie inside an image of {} x {}", region_width,
           region_height, left, top, width, height);
  }
  part.data =
      static_cast<std::byte*>(data) + top * part.row_pitch + left * row_channels(part) * size_of(type);
  part.width = region_width;
  part.height = region_height;
  return part;
}

Images::Images(const ImageView& view) {
  auto set = std::make_shared<ImageSet>();
  add(*set, checked(view));
  set_ = std::move(set);
}

RaggedBatch::RaggedBatch(std::span<const ImageView> images, Stream stream) {
  if (images.empty() || images.size() > INT_MAX / 4)
    refuse("a ragged batch needs 1 to {} images", INT_MAX / 4);
  auto set = std::make_shared<ImageSet>();
  for (const ImageView& view : images) {
    if (view.images != 1) refuse("each view of a ragged batch must hold one image, not {}", view.images);
    set->records.push_back(add(*set, checked(view)));
  }
  std::ranges::sort(set->ranges, {}, &ByteRange::first);
  // Until a call uploads the records, `ragged` only tells the batch from a tensor.
  set->batch.ragged = set->batch.ragged_on_host = set->records.data();
  set->overlaps_itself = images_overlap({&set->batch});
  set->backend = stream.backend;
  set_ = std::move(set);
}

}  // namespace pixelproof
