#include <array>

#include <pixelproof/resize.hpp>

#include "variants/peers/npp.hpp"

namespace pixelproof::npp::resize_peers {
namespace {

NppiRect whole(const Plane& plane) { return {0, 0, plane.width, plane.height}; }

/// Its `area`, which it calls super-sampling, only reduces. It does not document the A of its cubic.
bool can_resample(const ResizeProblem& problem) {
  const Plane in = problem.in.host_plane(0);
  const ResizeProblem::Picture picture = problem.picture(0);
  return problem.in.type == Type::u8 && can_address(problem.in) && can_address(problem.out) &&
         in.channels != 2 && problem.mapping == Mapping::half_pixel && !problem.antialias &&
         problem.edge == Edge::clamp && problem.cubic == -0.5F &&
         problem.rounding == Rounding::nearest_even &&
         (problem.filter != ResizeFilter::area || (picture.width < in.width && picture.height < in.height));
}

int interpolation_of(ResizeFilter filter) {
  return std::array{NPPI_INTER_NN, NPPI_INTER_LINEAR, NPPI_INTER_CUBIC, NPPI_INTER_SUPER}.at(
      static_cast<std::size_t>(filter));
}

bool accepts_plain(const ResizeProblem& problem) {
  // NPP refuses a side of one pixel.
  const bool has_room =
      std::min({problem.in.widest, problem.in.tallest, problem.out.widest, problem.out.tallest}) > 1;
  return has_room && can_resample(problem) && problem.out.type == Type::u8 &&
         problem.in.layout == problem.out.layout && !problem.fit && !problem.normalises;
}

void run_plain(const ResizeProblem& problem, Context& context) {
  const NppStreamContext stream = stream_context(context);
  each_plane(problem, "nppiResize", [&](const Plane& in, const Plane& out) {
    return PIXELPROOF_BY_CHANNELS(in.channels, nppiResize_8u)(
        in.row<Npp8u>(0), step(in), size(in), whole(in), out.row<Npp8u>(0), step(out), size(out), whole(out),
        interpolation_of(problem.filter), stream);
  });
}

bool accepts_letterbox(const ResizeProblem& problem) {
  const auto alike = [](const auto& each, auto value) {
    return each[0] == value && each[1] == value && each[2] == value;
  };
  const Plane out = problem.out.host_plane(0);
  return problem.fit && can_resample(problem) && can_stack(problem.in) && problem.in.channels == 3 &&
         problem.out.type == Type::f32 && problem.out.layout == Layout::planar &&
         problem.out.first.plane_pitch == out.pitch * out.height &&
         problem.out.image_pitch == 3 * out.pitch * out.height &&
         problem.out.image_pitch * problem.out.images <= INT_MAX && alike(problem.mean, 0.0F) &&
         alike(problem.std, 255.0F) && alike(problem.value, problem.value[0]);
}

/// One call each, for the whole batch: fill, resize, split into planes, and scale. The split goes by image.
void run_letterbox(const ResizeProblem& problem, Context& context) {
  const NppStreamContext stream = stream_context(context);
  const auto [left, top, width, height] = problem.picture(0);
  const int images = problem.in.images;
  const Plane in = problem.in.host_plane(0);
  const Plane out = problem.out.host_plane(0);
  const std::int64_t plane_bytes = std::int64_t{out.width} * out.height;
  auto* resized = context.scratch<Npp8u>(std::size_t{3} * width * height * images);
  auto* planes = context.scratch<Npp8u>(3 * plane_bytes * images);
  const NppiSize tall_in{in.width, in.height * images};
  const NppiSize tall_resized{width, height * images};
  const NppiSize tall_out{out.width, 3 * out.height * images};
  timed_part([&] {
    check(nppiSet_8u_C1R_Ctx(static_cast<Npp8u>(problem.value[0]), planes, out.width, tall_out, stream),
          "nppiSet");
    check(nppiResize_8u_C3R_Ctx(in.row<Npp8u>(0), step(in), tall_in, {0, 0, tall_in.width, tall_in.height},
                                resized, 3 * width, tall_resized, {0, 0, width, tall_resized.height},
                                interpolation_of(problem.filter), stream),
          "nppiResize");
    for (std::int64_t image = 0; image < images; ++image) {
      Npp8u* red = planes + 3 * image * plane_bytes + std::int64_t{top} * out.width + left;
      Npp8u* const each[3] = {red, red + plane_bytes, red + 2 * plane_bytes};
      check(nppiCopy_8u_C3P3R_Ctx(resized + 3 * image * width * height, 3 * width, each, out.width,
                                  {width, height}, stream),
            "nppiCopy");
    }
    check(nppiScale_8u32f_C1R_Ctx(planes, out.width, out.row<float>(0), step(out), tall_out, 0, 1, stream),
          "nppiScale");
  });
}

const VariantInfo plain_info = peer("npp-resize", "nppiResize.",
                                    "tensors of u8x1, 3 or 4; half-pixel, clamp, nearest-even, and no more");

VariantInfo letterbox_info() {
  VariantInfo info = peer("npp-letterbox", "nppiSet, nppiResize, nppiCopy and nppiScale.",
                          "packed u8x3 fitted into planar f32, with a std of 255");
  info.note = "we resize the batch as one tall image, and it rounds to bytes on the way";
  info.timed_only = true;
  return info;
}

const Registration plain(Variant<ResizeProblem>{
    .info = plain_info, .accepts = accepts_plain, .run = run_plain});
const Registration tall(stacked<ResizeProblem, accepts_plain, run_plain>(plain_info));
const Registration letterbox(Variant<ResizeProblem>{
    .info = letterbox_info(), .accepts = accepts_letterbox, .run = run_letterbox});

}  // namespace
}  // namespace pixelproof::npp::resize_peers
