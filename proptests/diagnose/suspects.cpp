#include "proptests/diagnose/suspects.hpp"

#include <set>

#include <fmt/format.h>

#include "ops/shared_parameters.hpp"
#include "proptests/properties.hpp"

namespace pixelproof {
namespace {

Suspect by_flag(Cause cause, const std::string& flag, std::string_view value) {
  return {std::move(cause), [flag, text = std::string(value)](Model& model) { model.flags[flag] = text; }};
}

void add_rounding(const Job& job, std::vector<Suspect>& all) {
  for (const Rounding rule : {Rounding::toward_zero, Rounding::nearest_even, Rounding::nearest_away}) {
    if (rule == parameter::rounding(job.flags)) continue;
    const Cause cause = rule == Rounding::toward_zero
                            ? Cause{"truncation", "it truncates"}
                            : Cause{"other-tie-rule", fmt::format("it rounds {}", name_of(rule))};
    all.push_back(by_flag(cause, "rounding", name_of(rule)));
  }
  all.push_back(
      {{"other-tie-rule", "it adds a half and rounds down"}, [](Model& model) { model.half_up = true; }});
  all.push_back(
      {{"wrap-around", "it wraps around, and does not clamp"}, [](Model& model) { model.wraps = true; }});
  all.push_back({{"wrap-around", "it clamps at the bottom, but wraps around at the top"},
                 [](Model& model) { model.wraps = model.clamps_below = true; }});
}

void add_borders(const Job& job, std::vector<Suspect>& all) {
  const std::string_view asked = name_of(parameter::border(job.flags));
  for (const std::string_view mode : names_of(BorderMode{})) {
    if (mode != asked)
      all.push_back(by_flag({"other-border", fmt::format("its border is {}", mode)}, "border", mode));
  }
  if (asked == "constant" && job.flags.contains("value"))
    all.push_back(by_flag({"other-border", "its border is zero"}, "value", "0"));
}

void add_anchors(const Window& window, std::vector<Suspect>& all) {
  const auto [width, height, x, y] = window;
  const std::set<std::pair<int, int>> anchors{{x - 1, y},
                                              {x + 1, y},
                                              {x, y - 1},
                                              {x, y + 1},
                                              {x - 1, y - 1},
                                              {x + 1, y + 1},
                                              {0, 0},
                                              {width / 2, height / 2},
                                              {width - 1, height - 1},
                                              {width - 1 - x, height - 1 - y}};
  for (const auto& [across, down] : anchors) {
    if (across < 0 || down < 0 || across >= width || down >= height || (across == x && down == y)) continue;
    const std::string anchor = fmt::format("{},{}", across, down);
    all.push_back(by_flag({"shifted-anchor", "its anchor is " + anchor}, "anchor", anchor));
  }
}

double round_otherwise(const Model& model, Type type, Rounding rounding, double value) {
  if (!std::isfinite(value)) return value;
  if (model.half_up) value = std::floor(value) + (value - std::floor(value) >= 0.5 ? 1 : 0);
  const bool wraps = model.wraps && (!model.clamps_below || value >= lowest_of(type));
  return wraps ? wrapped(reference::round_to_integer(value, rounding), type) : value;
}

}  // namespace

Suspect by_arithmetic(Cause cause, Model::Arithmetic arithmetic) {
  return {std::move(cause), [arithmetic](Model& model) { model.arithmetic = arithmetic; }};
}

Suspect dividing_by_256() {
  return by_flag({"divide-by-256", "it divides by 256, not 255"}, "divisor", "256");
}

std::vector<Suspect> suspects_for(const Operator& op, const Job& job) {
  const Shape out = op.output_shape(job);
  std::vector<Suspect> all;
  // One zero is no evidence.
  if (out.samples() > 1)
    all.push_back({{"all-zero", "its whole output is zero"}, [](Model& model) { model.blank = true; }});
  if (op.has(parameter::rounding) && !is_floating(out.type)) add_rounding(job, all);
  if (op.has(parameter::border)) add_borders(job, all);
  if (op.has(parameter::anchor)) {
    add_anchors(op.footprint(job.flags), all);
    if (out.type == job.inputs[0].type)
      all.push_back({{"frame-unfiltered", "it copies the frame"},
                     [](Model& model) { model.frame = Model::Frame::copied; }});
    all.push_back({{"frame-unfiltered", "it leaves the frame zero"},
                   [](Model& model) { model.frame = Model::Frame::zero; }});
  }
  if (out.channels >= 3)
    all.push_back({{"swapped-channels", "it swaps the first and third channels"},
                   [](Model& model) { model.swaps_red_and_blue = true; }});
  if (const auto own = properties_of(op.name).suspects) std::ranges::move(own(job), std::back_inserter(all));
  return all;
}

double wrapped(double whole, Type type) {
  const double period = highest_of(type) - lowest_of(type) + 1;
  const double rest = std::fmod(whole, period);
  return rest > highest_of(type) ? rest - period : (rest < lowest_of(type) ? rest + period : rest);
}

bool in_frame(const Shape& shape, const Window& window, std::int64_t x, std::int64_t y) {
  const std::int64_t left = x - window.anchor_x;
  const std::int64_t top = y - window.anchor_y;
  return left < 0 || top < 0 || left + window.width > shape.width || top + window.height > shape.height;
}

Image modelled(const Operator& op, const Job& job, const Model& model, const Region& region,
               reference::Proxies values) {
  const Shape output = op.output_shape(job);
  const Shape shape{output.type, region.width, region.height, output.channels};
  if (model.blank) return Image(shape);
  const Rounding rounding = parameter::rounding(model.flags);
  for (double& value : values) value = round_otherwise(model, shape.type, rounding, value);
  for (std::size_t red = 0; model.swaps_red_and_blue && red < values.size(); red += shape.channels)
    std::swap(values[red], values[red + 2]);
  Image image = reference::round_once(values, shape, rounding);
  if (model.frame == Model::Frame::filtered) return image;
  const Image& in = job.inputs[0];
  const Window window = op.footprint(model.flags);
  for (std::int64_t sample = 0; sample < image.samples(); ++sample) {
    const std::int64_t x = region.x + sample / image.channels % image.width;
    const std::int64_t y = region.y + sample / image.channels / image.width;
    if (in_frame(in, window, x, y))
      image.set(sample,
                model.frame == Model::Frame::zero ? 0 : in.get(in.index(x, y, 0) + sample % image.channels));
  }
  return image;
}

}  // namespace pixelproof
