#include "ops/operators/resize.hpp"

#include <cmath>

#include <fmt/format.h>

#include "bench/content.hpp"
#include "bench/draw.hpp"

namespace pixelproof::resize_op {
namespace {

RandomWorkload from(int width, int height, int images, Flags flags) {
  return {"resize", std::move(flags), Type::u8, {3}, width, height, images};
}

void to_two_thirds(Case& test) {
  test.flags["size"] =
      fmt::format("{}x{}", test.first_input().width * 2 / 3 + 1, test.first_input().height * 2 / 3 + 1);
}

std::vector<Workload> resize_workloads() {
  const RandomWorkload half = from(3840, 2160, 16, {{"size", "1920x1080"}});
  const RandomWorkload odd = half.with({{"size", "2731x1537"}});
  const RandomWorkload twice = from(1920, 1080, 16, {{"size", "3840x2160"}});
  RandomWorkload cubic = twice.with({{"filter", "cubic"}});
  cubic.for_peers = {{"cubic", "-0.75"}};
  RandomWorkload thumbnail = from(1920, 1080, 64, {{"size", "224"}, {"antialias", ""}, {"edge", "drop"}});
  thumbnail.for_peers = {{"edge", "clamp"}};
  RandomWorkload letterbox =
      from(1280, 720, 64, {{"size", "640"}, {"fit", ""}, {"value", "114"}, {"std", "255"}, {"to", "f32"}});
  letterbox.placement.output_layout = Layout::planar;
  std::vector<Workload> all{
      half.named("resize-linear-half", Suite::quick),
      twice.named("resize-linear-2x", Suite::headline),
      odd.named("resize-linear-odd", Suite::headline),
      cubic.named("resize-cubic-2x", Suite::headline),
      half.with({{"size", "960x540"}, {"filter", "area"}}).named("resize-area-quarter", Suite::headline),
      thumbnail.named("resize-aa-linear-224", Suite::headline),
      thumbnail.with({{"filter", "cubic"}}).named("resize-aa-cubic-224", Suite::headline),
      letterbox.named("resize-letterbox", Suite::headline),
      odd.with({{"filter", "nearest"}}).named("resize-nearest-odd", Suite::full),
      odd.with({{"filter", "cubic"}}).named("resize-cubic-odd", Suite::full),
      from(1920, 1080, 1, {{"size", "1280x720"}}).named("resize-linear-1080p", Suite::full),
      from(1920, 1080, 1, thumbnail.flags).named("resize-aa-linear-1080p", Suite::full),
      from(7680, 4320, 1, thumbnail.flags).with({{"size", "1"}}).named("resize-aa-one-pixel", Suite::full)};
  all.front().refit = to_two_thirds;
  all.back().too_slow = {"naive"};
  all.back().baseline = "tiled";

  letterbox.placement.inputs.ragged = true;
  all.push_back(
      letterbox.with({{"to", "f16"}, {"mean", "123.675,116.28,103.53"}, {"std", "58.395,57.12,57.375"}})
          .named("resize-letterbox-ragged-f16", Suite::full));
  for (const Type type : {Type::u8, Type::u16, Type::f32}) {
    all.push_back(RandomWorkload{"resize", odd.flags, type}.named(
        fmt::format("resize-linear-odd-{}x1", name_of(type)), Suite::full));
  }
  return all;
}

const bool registered = register_workloads(resize_workloads());

/// The inputs along one axis that an output depends on.
double taps_along(const Resampling& how, double ratio) {
  if (how.filter == ResizeFilter::nearest) return 1;
  if (how.filter == ResizeFilter::area) return ratio == std::floor(ratio) ? ratio : ratio + 1;
  const double support = how.filter == ResizeFilter::cubic ? 4 : 2;
  if (how.antialias && ratio > 1) return support * ratio;
  const bool is_on_inputs =
      how.mapping == Mapping::half_pixel ? std::fmod(ratio, 2) == 1 : ratio == std::floor(ratio);
  return is_on_inputs ? 1 : support;
}

void keep_output_rows(Case& test, double share) {
  const auto [width, height] = size(test.flags);
  test.flags["size"] = fmt::format("{}x{}", width, std::max(static_cast<int>(height * share), 1));
}

void draw_resampling(Dice& dice, Draw& draw, bool reduces) {
  const std::string name =
      dice.pick<const char*>({{50, "linear"}, {22, "cubic"}, {14, "nearest"}, {reduces ? 20 : 1, "area"}});
  const bool antialiased = reduces && (name == "linear" || name == "cubic") && dice.chance(45);
  draw.flags["filter"] = name;
  if (antialiased) draw.flags["antialias"] = "";
  if (antialiased && dice.chance(60)) draw.flags["edge"] = "drop";
  if (!antialiased && name != "area" && dice.chance(20))
    draw.flags["mapping"] = dice.chance(50) ? "corner" : "ends";
  if (name == "cubic" && dice.chance(40)) draw.flags["cubic"] = "-0.75";
  draw.detail = (antialiased ? "aa-" : "") + name;
}

/// As a network's input is.
void draw_normalisation(Dice& dice, Draw& draw) {
  const double white = white_of(draw.shape.type);
  const auto times_white = [&](double red, double green, double blue) {
    return fmt::format("{:g},{:g},{:g}", red * white, green * white, blue * white);
  };
  draw.flags["to"] = dice.chance(70) ? "f32" : "f16";
  draw.flags["std"] = fmt::to_string(white);
  if (draw.shape.channels == 3 && dice.chance(50)) {
    draw.flags["mean"] = times_white(0.485, 0.456, 0.406);
    draw.flags["std"] = times_white(0.229, 0.224, 0.225);
  }
  if (draw.shape.channels > 1 && dice.chance(70)) draw.placement.output_layout = Layout::planar;
  draw.detail += "-" + draw.flags["to"];
}

Draw draw_resize(Dice& dice) {
  constexpr double most_output_bytes = 128 << 20;
  const Type type = draw_type(dice);
  const int channels = draw_channels(dice);
  const bool for_network = dice.chance(35);
  const double scale =
      for_network ? 0.5
      : dice.chance(50)
          ? dice.pick<double>({{6, 0.5}, {2, 0.25}, {1, 1 / 3.0}, {2, 2 / 3.0}, {1, 1.5}, {4, 2}, {1, 4}})
          : 0.1 + 1.9 * dice.fraction() * dice.fraction();
  Draw draw = draw_images(dice, type, channels, {(1 + scale * scale) * channels * size_of(type)});
  const auto in_width = static_cast<double>(draw.shape.width);
  const auto in_height = static_cast<double>(draw.shape.height);
  double width = std::max(std::round(in_width * scale), 1.0);
  double height = std::max(std::round(in_height * scale), 1.0);
  if (for_network) {
    width = height = std::ceil(1.0 * dice.pick<int>({{4, 224}, {1, 299}, {1, 384}, {1, 512}, {3, 640}}) /
                               dice.side_divisor());
    draw.images =
        std::clamp(static_cast<int>(most_output_bytes / (width * height * channels * 4)), 1, draw.images);
  }
  draw.flags["size"] = fmt::format("{}x{}", width, height);
  draw.placement.output.ragged = false;
  draw_resampling(dice, draw, width * height < in_width * in_height);
  draw.detail += "-to-" + draw.flags["size"];
  double across = in_width / width;
  double down = in_height / height;
  double picture_share = 1;
  if (for_network && dice.chance(35)) {
    draw.flags["fit"] = "";
    draw.detail += "-fit";
    picture_share = std::min(across, down) / std::max(across, down);
    across = down = std::max(across, down);
  }
  if (for_network && dice.chance(60)) draw_normalisation(dice, draw);
  draw_rounding(dice, draw);

  // In two passes: down each input column that is read, and then across.
  const Resampling how = resampling_of(draw.flags);
  const double taps_across = taps_along(how, across);
  const double taps_down = taps_along(how, down);
  draw.demands = {.taps = picture_share * (std::min(across, taps_across) * taps_down + taps_across),
                  .rows_read = std::min(taps_down / down, 1.0),
                  .keep_rows = keep_output_rows};
  return draw;
}

const bool drawn = register_draw("resize", draw_resize);

}  // namespace
}  // namespace pixelproof::resize_op
