#include <fmt/format.h>

#include "bench/workload.hpp"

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
  const RandomWorkload thumbnail =
      from(1920, 1080, 64, {{"size", "224"}, {"antialias", ""}, {"edge", "drop"}});
  RandomWorkload letterbox =
      from(1280, 720, 64, {{"size", "640"}, {"fit", ""}, {"value", "114"}, {"std", "255"}, {"to", "f32"}});
  letterbox.placement.output_layout = Layout::planar;
  std::vector<Workload> all{
      half.named("resize-linear-half", Suite::quick),
      twice.named("resize-linear-2x", Suite::headline),
      odd.named("resize-linear-odd", Suite::headline),
      twice.with({{"filter", "cubic"}}).named("resize-cubic-2x", Suite::headline),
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

}  // namespace
}  // namespace pixelproof::resize_op
