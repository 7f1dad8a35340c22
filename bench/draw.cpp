#include "bench/draw.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "bench/content.hpp"
#include "harness/patterns.hpp"
#include "reference/label.hpp"

namespace pixelproof {
namespace {

std::map<std::string, Drawer>& draws() {
  static std::map<std::string, Drawer> all;
  return all;
}

using Sides = std::pair<int, int>;

Sides sides_between(Dice& dice, Sides least, Sides most) {
  return {dice.between(least.first, most.first), dice.between(least.second, most.second)};
}

Sides draw_sides(Dice& dice) {
  enum class Kind { frame, crop, any, large, strip };
  const auto kind = dice.pick<Kind>(
      {{45, Kind::frame}, {20, Kind::crop}, {22, Kind::any}, {10, Kind::large}, {3, Kind::strip}});
  if (kind == Kind::frame)
    return dice.pick<Sides>({{2, {640, 480}}, {2, {1280, 720}}, {5, {1920, 1080}}, {3, {3840, 2160}}});
  if (kind == Kind::crop)
    return dice.pick<Sides>(
        {{1, {32, 32}}, {1, {96, 96}}, {4, {224, 224}}, {2, {256, 256}}, {3, {512, 512}}});
  if (kind == Kind::large)
    return dice.pick<Sides>({{2, {2048, 2048}}, {2, {4096, 4096}}, {2, {4032, 3024}}, {1, {6000, 4000}}});
  if (kind == Kind::any) return sides_between(dice, {100, 100}, {4000, 3000});
  const auto [narrow, wide] = sides_between(dice, {8, 8000}, {100, 30000});
  return dice.chance(50) ? Sides(narrow, wide) : Sides(wide, narrow);
}

Placement draw_placement(Dice& dice, int channels, int images) {
  constexpr int most_ragged_images = 64;  // Each has allocations of its own, which are slow to check.
  Placement placement;
  if (channels > 1 && dice.chance(20)) placement.layout = Layout::planar;
  const int pitch = dice.between(1, 100);
  if (pitch <= 12) {  // As from cudaMallocPitch.
    placement.inputs.alignment = placement.output.alignment = most_alignment;
  } else if (pitch <= 24) {  // A crop of a larger image.
    placement.inputs.offset = channels * dice.between(1, 63);
    placement.inputs.padding = channels * dice.between(1, 200);
  } else if (pitch == 25) {
    placement.inputs.bottom_up = true;
  }
  placement.inputs.ragged = placement.output.ragged =
      images > 1 && images <= most_ragged_images && dice.chance(12);
  return placement;
}

/// A batch fills the GPU for tens of microseconds, yet is made and checked in a fraction of a second.
Draw draw_batch(Dice& dice, Type type, int channels, PixelCost cost) {
  constexpr int most_megabytes = 192;
  constexpr int most_images = 1024;
  constexpr double taps_for_a_byte = 128;  // So that the plainest kernel takes a fifth of a second at most.
  const double pixel_bytes = std::max(cost.bytes, cost.taps / taps_for_a_byte);
  auto [width, height] = draw_sides(dice);
  const auto megabytes = [&](int across, int down) { return 0x1p-20 * pixel_bytes * across * down; };
  while (megabytes(width, height) > most_megabytes) width = (width + 1) / 2, height = (height + 1) / 2;
  Draw draw;
  if (dice.chance(75)) {
    const double wanted = dice.between(32, 128) / megabytes(width, height);
    draw.images = std::clamp(static_cast<int>(wanted), 1, most_images);
  }
  const int divisor = dice.side_divisor();
  draw.shape = {type, (width + divisor - 1) / divisor, (height + divisor - 1) / divisor, channels};
  draw.placement = draw_placement(dice, channels, draw.images);
  draw.images = (draw.images + divisor - 1) / divisor;
  return draw;
}

/// The mask, with 1 where it is set.
Image mask_as(Type type, const Image& mask) {
  Image image({type, mask.width, mask.height, 1});
  for (std::int64_t sample = 0; sample < image.samples(); ++sample)
    image.set(sample, mask.bytes[sample] != 0 ? 1 : 0);
  return image;
}

void give_largest_label(Case& test) {
  double largest = 0;
  for (const Item& item : test.items) {
    const Image& labels = item.inputs.back();
    for (std::int64_t sample = 0; sample < labels.samples(); ++sample)
      largest = std::max(largest, labels.get(sample));
  }
  test.flags["largest"] = fmt::to_string(static_cast<std::int64_t>(largest));
}

}  // namespace

bool register_draw(const std::string& op, Drawer draw) { return draws().emplace(op, draw).second; }

Drawer draw_of(const std::string& op) {
  const auto found = draws().find(op);
  return found == draws().end() ? nullptr : found->second;
}

Type draw_type(Dice& dice) {
  return dice.pick<Type>(
      {{50, Type::u8}, {24, Type::f32}, {12, Type::u16}, {7, Type::f16}, {5, Type::s16}, {2, Type::s32}});
}

int draw_channels(Dice& dice) { return dice.pick<int>({{42, 1}, {4, 2}, {42, 3}, {12, 4}}); }

Draw draw_images(Dice& dice, Type type, int channels, PixelCost cost) {
  Draw draw = draw_batch(dice, type, channels, cost);
  const auto content = dice.pick<Content>({{25, Content::noise},
                                           {45, Content::smooth},
                                           {20, Content::flat},
                                           {10, Content::ties},
                                           {is_floating(type) ? 10 : 0, Content::holes}});
  draw.content = name_of(content);
  draw.inputs = [content](const Shape& shape, std::uint64_t seed) {
    return std::vector{image_of(content, shape, seed)};
  };
  return draw;
}

Draw draw_regions(Dice& dice, Type type, int classes, PixelCost cost) {
  Draw draw = draw_batch(dice, type, 1, cost);
  if (dice.chance(45)) {
    draw.content = "smooth";
    draw.inputs = [classes](const Shape& shape, std::uint64_t seed) {
      return std::vector{contours(shape, std::max(classes, 2), seed)};
    };
    return draw;
  }
  const int cell = dice.pick<int>({{2, 1}, {3, 4}, {3, 16}, {2, 64}});
  const int density = 10 * dice.between(1, 9);
  draw.content = classes > 1 ? fmt::format("g{}", cell) : fmt::format("g{}-d{}", cell, density);
  draw.inputs = [=](const Shape& shape, std::uint64_t seed) {
    return std::vector{
        classes > 1 ? random_classes(shape, cell, classes, seed)
                    : mask_as(shape.type, random_mask(shape.width, shape.height, cell, density, seed))};
  };
  return draw;
}

Draw draw_labels(Dice& dice) {
  const int classes = dice.pick<int>({{7, 1}, {2, 8}, {1, 150}});
  Draw draw = draw_regions(dice, Type::s32, classes, {sizeof(std::int32_t)});
  draw.detail = classes > 1 ? fmt::format("classes{}", classes) : "components";
  if (classes == 1) {
    draw.inputs = [masks = draw.inputs](const Shape& shape, std::uint64_t seed) {
      return std::vector{reference::label(masks(shape, seed).front(), 8, Join::nonzero)};
    };
  }
  if (dice.chance(60)) {
    draw.complete = give_largest_label;
  } else {
    draw.detail += "-any-labels";
  }
  return draw;
}

void draw_border(Dice& dice, Draw& draw) {
  const auto mode = dice.pick<BorderMode>({{40, BorderMode::replicate},
                                           {25, BorderMode::reflect101},
                                           {20, BorderMode::constant},
                                           {10, BorderMode::reflect},
                                           {5, BorderMode::wrap}});
  draw.flags["border"] = name_of(mode);
  if (mode == BorderMode::constant && dice.chance(30))
    draw.flags["value"] = is_floating(draw.shape.type) ? "0.5" : "114";
}

void draw_rounding(Dice& dice, Draw& draw) {
  draw.flags["rounding"] = name_of(dice.pick<Rounding>(
      {{76, Rounding::nearest_even}, {12, Rounding::nearest_away}, {12, Rounding::toward_zero}}));
}

}  // namespace pixelproof
