#include "reference/border.hpp"

#include <algorithm>
#include <optional>

#include "ops/operators/border.hpp"
#include "reference/pixel_definition.hpp"

namespace pixelproof::reference {
namespace {

std::int64_t modulo(std::int64_t i, std::int64_t period) { return (i % period + period) % period; }

}  // namespace

std::optional<std::int64_t> source_index(std::int64_t i, std::int64_t length, BorderMode mode) {
  switch (mode) {
    case BorderMode::replicate:
      return std::clamp<std::int64_t>(i, 0, length - 1);
    case BorderMode::wrap:
      return modulo(i, length);
    case BorderMode::reflect:
      return std::min(modulo(i, 2 * length), modulo(-1 - i, 2 * length));
    case BorderMode::reflect101:
      return length == 1 ? 0 : std::min(modulo(i, 2 * length - 2), modulo(-i, 2 * length - 2));
    default:
      return i >= 0 && i < length ? std::optional(i) : std::nullopt;
  }
}

Image through_border(const Image& in, const Border& border, const Region& region) {
  if (region.x >= 0 && region.y >= 0 && region.x + region.width <= in.width &&
      region.y + region.height <= in.height)
    return in.cropped(region);
  Image out({in.type, region.width, region.height, in.channels});
  for (std::int64_t y = 0; y < out.height; ++y) {
    for (std::int64_t x = 0; x < out.width; ++x) {
      const auto source_x = source_index(region.x + x, in.width, border.mode);
      const auto source_y = source_index(region.y + y, in.height, border.mode);
      for (int channel = 0; channel < in.channels; ++channel) {
        if (source_x && source_y) {
          out.copy_sample(out.index(x, y, channel), in, in.index(*source_x, *source_y, channel));
        } else if (!border.value.empty()) {
          out.set(out.index(x, y, channel), border.value[border.value.size() == 1 ? 0 : channel]);
        }
      }
    }
  }
  return out;
}

std::vector<Exact> exactly(const Image& image) {
  std::vector<Exact> channels(image.channels, Exact(image.height, image.width));
  for (std::int64_t y = 0; y < image.height; ++y) {
    for (std::int64_t x = 0; x < image.width; ++x) {
      for (int channel = 0; channel < image.channels; ++channel)
        channels[channel].set(y, x, image.get(image.index(x, y, channel)));
    }
  }
  return channels;
}

Image padded_for_windows(const Image& in, const Border& border, const Region& outputs, const Window& window) {
  const int anchor_x = window.anchor_x == -1 ? window.width / 2 : window.anchor_x;
  const int anchor_y = window.anchor_y == -1 ? window.height / 2 : window.anchor_y;
  return through_border(in, border,
                        {outputs.x - anchor_x, outputs.y - anchor_y, outputs.width + window.width - 1,
                         outputs.height + window.height - 1});
}

Image padded_for_windows(const Job& job, const Region& outputs, const Window& window) {
  const Image& in = job.inputs[0];
  return padded_for_windows(in, parameter::whole_border(job.flags, in.type), outputs, window);
}

std::vector<Exact> under_windows(const Image& in, const Border& border, const Region& outputs,
                                 const Window& window) {
  return exactly(padded_for_windows(in, border, outputs, window));
}

}  // namespace pixelproof::reference

namespace pixelproof::border_op {
namespace {

class BorderDefinition final : public PixelDefinition {
 public:
  BorderDefinition() : PixelDefinition(BorderProblem::op) {}

  [[nodiscard]] Image rounded(const Job& job, const Region& region) const override {
    const Pads pads = pads_of(job.flags);
    return reference::through_border(
        job.inputs[0], parameter::whole_border(job.flags, job.inputs[0].type),
        {region.x - pads.left, region.y - pads.top, region.width, region.height});
  }

  [[nodiscard]] std::vector<reference::Exact> exact(const Job& job, const Region& region) const override {
    return reference::exactly(rounded(job, region));
  }
};

const bool defined = define(std::make_unique<BorderDefinition>());

}  // namespace
}  // namespace pixelproof::border_op
