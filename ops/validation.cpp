#include "ops/validation.hpp"

#include <bit>
#include <cmath>

#include "ops/overlap.hpp"
#include "ops/sample_type.hpp"

namespace pixelproof {
namespace {

bool meet(const std::vector<ByteRange>& some, const std::vector<ByteRange>& others) {
  auto one = some.begin();
  auto other = others.begin();
  while (one != some.end() && other != others.end()) {
    if (one->end <= other->first) {
      ++one;
    } else if (other->end <= one->first) {
      ++other;
    } else {
      return true;
    }
  }
  return false;
}

/// How many images must be compared to cover two batches: two tensors differ by their second, if at all.
int images_to_compare(const Batch& one, const Batch& other) {
  return one.ragged != nullptr || other.ragged != nullptr ? one.images : std::min(one.images, 2);
}

bool same_view(const Batch& in, const Batch& out) {
  if (size_of(in.type) != size_of(out.type) || in.channels != out.channels) return false;
  for (int index = 0; index < images_to_compare(in, out); ++index) {
    const ImageRecord one = in.host_image(index);
    const ImageRecord other = out.host_image(index);
    if (one.data != other.data || one.row_pitch != other.row_pitch || one.plane_pitch != other.plane_pitch) {
      return false;
    }
  }
  return true;
}

void require_distinct_images(const Images& out) {
  if (out.set().overlaps_itself) refuse("two images of the output overlap");
}

std::uint32_t bits_of(double value, Type type, std::string_view what) {
  if (type == Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == Type::f16) return Half(value).bits;
  if (value != std::trunc(value) || value < lowest_of(type) || value > highest_of(type)) {
    refuse("{} {} is not one that {} can hold", what, value, name_of(type));
  }
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
}

}  // namespace

const Batch& batch_of(const Images& images, std::string_view role, const Options& options,
                      std::span<const Type> types) {
  const ImageSet& set = images.set();
  if (set.backend && set.backend != options.stream.backend)
    refuse("{} was made for the other back end", role);
  if (std::ranges::find(types, set.batch.type) == types.end()) {
    std::string allowed;
    for (const Type type : types) allowed += fmt::format("{}{}", allowed.empty() ? "" : ", ", name_of(type));
    refuse("{} is {}, but must be one of {}", role, name_of(set.batch.type), allowed);
  }
  return set.batch;
}

void require_same_type(const Batch& in, const Batch& other, std::string_view role) {
  if (in.type != other.type) refuse("{} is {}, but must be {}", role, name_of(other.type), name_of(in.type));
}

void require_same_channels(const Batch& in, const Batch& other, std::string_view role) {
  if (in.channels != other.channels)
    refuse("{} has {} channels, but must have {}", role, other.channels, in.channels);
  if (in.layout != other.layout)
    refuse("{} is {}, but must be {}", role, name_of(other.layout), name_of(in.layout));
}

void require_same_count(const Batch& in, const Batch& other, std::string_view role) {
  if (in.images != other.images) refuse("{} has {} images, but must have {}", role, other.images, in.images);
}

void require_same_sizes(const Batch& in, const Batch& other, std::string_view role) {
  require_same_count(in, other, role);
  for (int index = 0; index < images_to_compare(in, other); ++index) {
    const ImageRecord right = in.host_image(index);
    const ImageRecord given = other.host_image(index);
    if (given.width != right.width || given.height != right.height) {
      refuse("{} is {} x {}, but must be {} x {}{}", role, given.width, given.height, right.width,
             right.height, in.images > 1 ? fmt::format(" (image {})", index) : "");
    }
  }
}

void require_same_shape(const Batch& in, const Batch& other, std::string_view role) {
  require_same_channels(in, other, role);
  require_same_sizes(in, other, role);
}

void require_apart(const Images& in, const Images& out) {
  require_distinct_images(out);
  if (meet(in.set().ranges, out.set().ranges)) refuse("the output overlaps an input");
}

void require_apart_or_same(const Images& in, const Images& out) {
  require_distinct_images(out);
  if (!same_view(in.set().batch, out.set().batch)) require_apart(in, out);
}

void require_planes_apart(std::span<const Images> planes) {
  std::vector<const Batch*> batches;
  for (const Images& plane : planes) batches.push_back(&plane.set().batch);
  if (planes.size() > 1 && images_overlap(batches)) refuse("two planes of the output overlap");
}

void require_countable(const Batch& batch, std::string_view role) {
  for (int index = 0; index < (batch.ragged != nullptr ? batch.images : 1); ++index) {
    const ImageRecord image = batch.host_image(index);
    if (std::int64_t{image.width} * image.height > INT32_MAX)
      refuse("{} is {} x {}, but may have at most {} pixels", role, image.width, image.height, INT32_MAX);
  }
}

void require_labelable(const Batch& batch, std::string_view role) {
  if (batch.channels != 1) refuse("{} has {} channels, but must have 1", role, batch.channels);
  require_countable(batch, role);
}

std::uint32_t largest_label_in(const Batch& labels, std::optional<std::uint32_t> given) {
  return std::min<std::uint32_t>(given.value_or(UINT32_MAX),
                                 labels.type == Type::s32 ? INT32_MAX : UINT32_MAX);
}

void require_one_or_each(std::size_t given, int channels, std::string_view what) {
  if (given > 1 && given != static_cast<std::size_t>(channels))
    refuse("{} has {} numbers, but must have 1, or one for each of {} channels", what, given, channels);
}

BorderRule border_rule(const Border& border, const Batch& in, std::string_view what) {
  const std::size_t given = border.value.size();
  require_one_or_each(given, in.channels, what);
  BorderRule rule{known(border.mode, "border mode"), {}};
  for (int channel = 0; channel < in.channels && given > 0; ++channel) {
    rule.bits[channel] = bits_of(border.value[given == 1 ? 0 : channel], in.type, what);
  }
  return rule;
}

Window checked_window(Window window, int largest_side) {
  const auto [width, height, anchor_x, anchor_y] = window;
  if (width < 1 || height < 1 || width > largest_side || height > largest_side) {
    refuse("the window's size is {} x {}, but each side must be 1 to {}", width, height, largest_side);
  }
  if (anchor_x < -1 || anchor_y < -1 || anchor_x >= width || anchor_y >= height) {
    refuse("the anchor ({}, {}) lies outside a window of {} x {}", anchor_x, anchor_y, width, height);
  }
  return {width, height, anchor_x < 0 ? width / 2 : anchor_x, anchor_y < 0 ? height / 2 : anchor_y};
}

}  // namespace pixelproof
