#include "bench/draw.hpp"

namespace pixelproof::color_op {
namespace {

void to_whole_frames(Case& test) {
  for (Item& item : test.items) {
    Image& frame = item.inputs.front();
    frame = frame.cropped({0, 0, frame.width / 2 * 2, frame.height / 3 * 3});
  }
}

std::vector<Workload> color_workloads() {
  const RandomWorkload video{"color", {{"matrix", "bt709"}, {"range", "limited"}}, Type::u8, {3}};
  const RandomWorkload encode = video.with({{"from", "rgb"}, {"into", "nv12"}});
  const RandomWorkload gray{"color", {{"from", "rgb"}, {"into", "gray"}, {"matrix", "bt601"}}, Type::u8, {3}};
  RandomWorkload decode = video.with({{"from", "nv12"}, {"into", "rgb"}});
  decode.channels = {1};
  decode.height = decode.height / 2 * 3;
  std::vector<Workload> all{
      decode.named("color-nv12-rgb", Suite::quick),
      decode.with({{"chroma", "left"}}).named("color-nv12-rgb-left", Suite::headline),
      encode.named("color-rgb-nv12", Suite::headline),
      gray.named("color-gray", Suite::headline),
      decode.with({{"from", "i420"}, {"chroma", "center"}}).named("color-i420-rgb-center", Suite::full),
      encode.with({{"chroma", "left"}}).named("color-rgb-nv12-left", Suite::full)};
  all.front().refit = to_whole_frames;
  all[0].for_peers = all[2].for_peers = {{"range", "full"}};  // CV-CUDA's BT.709 has no other.

  RandomWorkload planar = decode.with({});
  planar.placement.output_layout = Layout::planar;
  all.push_back(planar.named("color-nv12-rgb-planar", Suite::full));
  std::tie(decode.width, decode.height, decode.images) = std::tuple(1920, 1620, 1);
  all.push_back(decode.with({{"matrix", "bt601"}}).named("color-nv12-rgb-1080p", Suite::full));
  return all;
}

const bool registered = register_workloads(color_workloads());

Draw draw_color(Dice& dice) {
  const auto* rgb = dice.pick<const char*>({{7, "rgb"}, {3, "bgr"}});
  const std::string other = dice.pick<const char*>({{50, "nv12"}, {5, "nv21"}, {20, "i420"}, {25, "gray"}});
  const bool is_yuv = other != "gray";
  const bool decodes = is_yuv && dice.chance(65);
  Draw draw = draw_images(dice, Type::u8, decodes ? 1 : 3, {4.5});
  draw.flags = {{"from", decodes ? other : rgb}, {"into", decodes ? rgb : other}};
  draw.detail = draw.flags["from"] + "-" + draw.flags["into"];
  if (is_yuv) {
    draw.shape.width += draw.shape.width % 2;
    draw.shape.height = (draw.shape.height + 1) / 2 * (decodes ? 3 : 2);
    draw.flags["matrix"] = dice.pick<const char*>({{4, "bt601"}, {5, "bt709"}, {1, "bt2020"}});
    draw.flags["range"] = dice.chance(75) ? "limited" : "full";
    draw.flags["chroma"] = dice.pick<const char*>({{6, "repeat"}, {2, "left"}, {2, "center"}});
    draw.detail += "-" + draw.flags["chroma"];
  }
  if (decodes && dice.chance(20)) draw.placement.output_layout = Layout::planar;
  draw_rounding(dice, draw);
  return draw;
}

const bool drawn = register_draw("color", draw_color);

}  // namespace
}  // namespace pixelproof::color_op
