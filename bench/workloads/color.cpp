#include "bench/workload.hpp"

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
  RandomWorkload decode = video.with({{"from", "nv12"}, {"into", "rgb"}});
  decode.channels = {1};
  decode.height = decode.height / 2 * 3;
  std::vector<Workload> all{
      decode.named("color-nv12-rgb", Suite::quick),
      decode.with({{"chroma", "left"}}).named("color-nv12-rgb-left", Suite::headline),
      encode.named("color-rgb-nv12", Suite::headline),
      RandomWorkload{"color", {{"from", "rgb"}, {"into", "gray"}}, Type::u8, {3}}.named("color-gray",
                                                                                        Suite::headline),
      decode.with({{"from", "i420"}, {"chroma", "center"}}).named("color-i420-rgb-center", Suite::full),
      encode.with({{"chroma", "left"}}).named("color-rgb-nv12-left", Suite::full)};
  all.front().refit = to_whole_frames;

  RandomWorkload planar = decode.with({});
  planar.placement.output_layout = Layout::planar;
  all.push_back(planar.named("color-nv12-rgb-planar", Suite::full));
  std::tie(decode.width, decode.height, decode.images) = std::tuple(1920, 1620, 1);
  all.push_back(decode.with({{"matrix", "bt601"}}).named("color-nv12-rgb-1080p", Suite::full));
  return all;
}

const bool registered = register_workloads(color_workloads());

}  // namespace
}  // namespace pixelproof::color_op
