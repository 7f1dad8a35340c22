#include "proptests/judge/input_spaces.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <pixelproof/blur.hpp>
#include <pixelproof/convert.hpp>

#include "proptests/properties.hpp"

namespace pixelproof {
namespace {

/// Takes one digit, in base `choices`, from a setting's number.
std::size_t take(std::size_t& setting, std::size_t choices) {
  return std::exchange(setting, setting / choices) % choices;
}

template <class Enum>
constexpr std::size_t count_of = names_of(Enum{}).size();

template <class Enum>
Enum take(std::size_t& setting, Flags& flags, const char* flag) {
  const auto choice = static_cast<Enum>(take(setting, count_of<Enum>));
  flags[flag] = name_of(choice);
  return choice;
}

/// A space with one input in each pixel. `complete` adds a setting to a call that has its size.
InputSpace pixel_space(InputSpace space, int input_bits, const SpaceLimits& limits,
                       Flags (*complete)(std::size_t setting, SweepCall& call)) {
  const std::uint64_t inputs = std::min(std::uint64_t{1} << input_bits, limits.inputs);
  const auto pixels = static_cast<unsigned>(std::min(inputs, limits.part_pixels));
  const unsigned width = std::min(pixels, 4096U);
  space.parts_per_setting = inputs / pixels;
  space.part = [=](std::size_t setting, std::size_t part) {
    SweepCall call{.layout = {.first = static_cast<std::uint32_t>(part * pixels),
                              .width = width,
                              .height = pixels / width},
                   .judged_rows = pixels / width};
    const Flags shared = complete(setting, call);
    return SweepPart{shared, pixels, {call}};
  };
  return space;
}

Shape shape_of(const SweepLayout& layout, Type type, unsigned channels) {
  return {type, layout.width, layout.height, static_cast<int>(channels)};
}

Flags complete_composite(std::size_t setting, SweepCall& call) {
  const CompositeParameters parameters{
      take<CompositeMode>(setting, call.flags, "mode"), take<Alpha>(setting, call.flags, "alpha-in"),
      take<Alpha>(setting, call.flags, "alpha-out"), take<Rounding>(setting, call.flags, "rounding")};
  call.layout.parameters = parameters;
  call.layout.channels = 4;
  call.inputs.assign(2, shape_of(call.layout, Type::u8, 4));
  call.run = [=](auto in, const ImageView& out, const Options& options) {
    composite(in[0], in[1], out, parameters, options);
  };
  return call.flags;
}

Flags complete_blend(std::size_t setting, SweepCall& call) {
  const Rounding rounding = call.layout.parameters.rounding = take<Rounding>(setting, call.flags, "rounding");
  call.layout.channels = 1 + take(setting, 4);
  call.inputs.assign(2, shape_of(call.layout, Type::u8, call.layout.channels));
  call.inputs.push_back(shape_of(call.layout, Type::u8, 1));
  call.run = [=](auto in, const ImageView& out, const Options& options) {
    blend(in[0], in[1], in[2], out, {rounding}, options);
  };
  return {{"channels", std::to_string(call.layout.channels)}, *call.flags.begin()};
}

Flags complete_convert(std::size_t setting, SweepCall& call) {
  const Rounding rounding = call.layout.parameters.rounding = take<Rounding>(setting, call.flags, "rounding");
  const unsigned scale = call.layout.scale = take(setting, 2) == 0 ? 1 : 255;
  call.flags["scale"] = std::to_string(scale);
  Flags shared = call.flags;
  call.flags["to"] = "u8";
  call.inputs = {shape_of(call.layout, Type::f32, 1)};
  call.run = [=](auto in, const ImageView& out, const Options& options) {
    convert(in[0], out, {.scale = static_cast<float>(scale), .rounding = rounding}, options);
  };
  return shared;
}

/// The sums rise along the top rows, and reach 255 x the area where the window starts at 255 x its width.
/// From there on every pixel is 255, which the border repeats.
SweepCall window_sums(Window window, Rounding rounding) {
  const SweepLayout layout{.parameters = {.rounding = rounding},
                           .window = window,
                           .width = 256U * window.width,
                           .height = 2U * window.height - 1};
  return {{shape_of(layout, Type::u8, 1)},
          {{"size", fmt::format("{}x{}", window.width, window.height)},
           {"anchor", "0,0"},
           {"border", "replicate"},
           {"rounding", std::string(name_of(rounding))}},
          layout,
          window.height,
          [=](auto in, const ImageView& out, const Options& options) {
            blur(in[0], out, {window, {BorderMode::replicate}, rounding}, options);
          }};
}

/// A variant that adds up each window afresh would need 10^16 additions for all areas, or 10^14 by rows and
/// columns. Of a variant from elsewhere, nothing says that it does better.
bool may_add_each_tap(const VariantInfo& variant) {
  return variant.role != Role::own ||
         std::ranges::count(words("naive", "tiled", "separable"), variant.name) != 0;
}

InputSpace sum_space(const SpaceLimits& limits) {
  constexpr int most_taps_added = 1024;
  std::map<int, std::vector<Window>> by_area;  // The lowest window first: its image keeps most of a GPU busy.
  for (int height = 1; height <= largest_blur_side; ++height) {
    for (int width = 1; width <= largest_blur_side && width * height <= limits.window_area; ++width)
      by_area[width * height].push_back({width, height, 0, 0});
  }
  for (auto& [area, windows] :
       by_area) {  // Where it costs little, the squarest, so that both passes have work.
    if (area <= most_taps_added)
      std::ranges::sort(windows, {},
                        [](Window window) { return std::pair(window.width + window.height, window.width); });
  }
  const std::vector<std::pair<int, std::vector<Window>>> areas(by_area.begin(), by_area.end());
  return {"blur",
          "u8-sums",
          "every sum of a window, in one shape of each area, on one channel",
          areas.size() * count_of<Rounding>,
          1,
          [areas](std::size_t setting, std::size_t /*part*/) {
            SweepPart part{};
            const auto rounding = take<Rounding>(setting, part.setting, "rounding");
            const auto& [area, windows] = areas[setting];
            part.setting["area"] = std::to_string(area);
            part.inputs = 255 * area + 1;
            for (const Window window : windows) part.calls.push_back(window_sums(window, rounding));
            if (area > most_taps_added) part.is_too_slow = may_add_each_tap;
            return part;
          }};
}

}  // namespace

std::vector<InputSpace> input_spaces(const SpaceLimits& limits) {
  constexpr std::size_t roundings = count_of<Rounding>;
  std::vector<InputSpace> all{
      sum_space(limits),
      pixel_space({"composite", "u8-pixels",
                   "every colour and alpha over every other, in each colour of interleaved RGBA",
                   count_of<CompositeMode> * count_of<Alpha> * count_of<Alpha> * roundings},
                  32, limits, complete_composite),
      pixel_space({"composite", "u8-blends", "every top, bottom and mask, in each interleaved channel",
                   4 * roundings},
                  24, limits, complete_blend),
      pixel_space({"convert", "f32-to-u8", "every bit pattern, on one channel", 2 * roundings}, 32, limits,
                  complete_convert)};
  for (const Operator* op : operators()) {
    if (const auto own = properties_of(op->name).spaces)
      std::ranges::move(own(limits), std::back_inserter(all));
  }
  return all;
}

}  // namespace pixelproof
